"""The processes that record, recognise and download. None of them can write to the screen."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE
from tempfile import TemporaryFile
from typing import IO

_LONGEST_LINE = 1 << 24


class Child:
    def __init__(self, process: asyncio.subprocess.Process, errors: IO[bytes]) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self._process, self._errors = process, errors

    def kill(self) -> None:
        """What it has already written can still be read."""
        with suppress(ProcessLookupError):
            self._process.kill()

    async def status(self) -> int:
        return await self._process.wait()

    @property
    def complaints(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace").strip()

    @property
    def last_complaint(self) -> str:
        return self.complaints.rpartition("\n")[2][:300].rstrip(".") or "its process was ended"


def module(name: str) -> tuple[str, ...]:
    return sys.executable, "-P", "-m", f"roost.app.voice.{name}"


@asynccontextmanager
async def child(command: Sequence[str], env: Mapping[str, str]) -> AsyncIterator[Child]:
    with TemporaryFile() as errors:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=errors,
            cwd="/",
            env=env,
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
        running = Child(process, errors)
        try:
            yield running
        finally:
            running.kill()
            await process.communicate()
