"""A session's work outside its turn."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from roost.app.config.errors import RoostError

T = TypeVar("T")


class Chores:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.on_done: Callable[[], None] = lambda: None
        self._warn = warn
        self._keeps_busy: dict[asyncio.Task[Any], bool] = {}

    @property
    def is_busy(self) -> bool:
        return any(self._keeps_busy.values())

    def start(self, work: Coroutine[Any, Any, T], *, busy: bool = False) -> asyncio.Task[T]:
        """It is cancelled when the session is unloaded, which `busy` work puts off."""
        task = asyncio.create_task(work)
        self._keeps_busy[task] = busy
        task.add_done_callback(self._finish)
        return task

    def _finish(self, task: asyncio.Task[Any]) -> None:
        was_busy = self._keeps_busy.pop(task)
        if not task.cancelled() and (error := task.exception()):
            if isinstance(error, RoostError):
                self._warn(str(error))
            else:
                logging.error("A session's background work failed", exc_info=error)
        if was_busy:
            self.on_done()

    async def cancel(self) -> None:
        for task in self._keeps_busy:
            task.cancel()
        await asyncio.gather(*self._keeps_busy, return_exceptions=True)
