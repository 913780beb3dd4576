"""Reading a log while the screen that will open it is still importing its libraries."""

import asyncio
from contextlib import suppress
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.engine.history import Reading

_KEPT_SECONDS = 5


class ReadingAhead:
    def __init__(self) -> None:
        self._readings: dict[Path, asyncio.Task[Reading | None]] = {}

    def begin(self, log: Path) -> None:
        if log not in self._readings:
            self._readings[log] = asyncio.create_task(asyncio.to_thread(_read, log))
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._readings.pop, log, None)

    async def take(self, log: Path) -> Reading | None:
        reading = self._readings.pop(log, None)
        return await reading if reading else None


def _read(log: Path) -> Reading | None:
    # Opening it will say what is wrong.
    with suppress(RoostError, OSError):
        return Reading(log)
    return None
