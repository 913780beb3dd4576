"""Running a short-lived program that may hang, flood, or leave others running."""

import asyncio
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple, cast

from roost.app.config.processes import kill_group
from roost.app.config.turnstile import wait_to_spawn
from roost.app.config.waiting import wait_at_most

# Something that the program left running may hold its pipes open for ever.
_DRAIN_SECONDS = 0.2


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes


class Flooded(Exception):
    def __init__(self, stdout: bytes) -> None:
        self.stdout = stdout
        """As much as the limit allows."""


def in_shell(command: str) -> tuple[str, ...]:
    return "/bin/sh", "-c", command


async def run_child(
    command: Sequence[str],
    directory: str | Path,
    env: Mapping[str, str] | None,
    *,
    stdin: bytes | None = None,
    stderr: int = PIPE,
    umask: int = -1,
    seconds: float | None = None,
    most_bytes: int | None = None,
) -> Finished:
    """Past a limit it raises `TimeoutError` or `Flooded`.

    Then, or when cancelled, the program is killed with all that it started.
    """
    await wait_to_spawn()
    transport, child = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Child(most_bytes),
        *command,
        stdin=DEVNULL if stdin is None else PIPE,
        stderr=stderr,
        cwd=directory,
        env=env,
        umask=umask,
        start_new_session=True,
    )
    try:
        if stdin is not None:
            pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
            pipe.write(stdin)
            pipe.close()
        async with asyncio.timeout(seconds):
            await child.finish()
    except BaseException:
        kill_group(transport.get_pid())
        raise
    finally:
        transport.close()
    code = transport.get_returncode() or 0
    return Finished(code, child.stdout.getvalue(), child.stderr.getvalue())


class _Child(asyncio.SubprocessProtocol):
    def __init__(self, most_bytes: int | None) -> None:
        # Unlike a bytearray, it gives its bytes without copying them.
        self.stdout, self.stderr = BytesIO(), BytesIO()
        self._most_bytes = most_bytes
        self._is_flooding = False
        self._ended, self._drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        output = self.stdout if fd == 1 else self.stderr
        output.write(data)
        if self._most_bytes is not None and output.tell() > self._most_bytes:
            output.seek(output.truncate(self._most_bytes))
            self._is_flooding = True
            self._ended.set()

    def process_exited(self) -> None:
        self._ended.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    async def finish(self) -> None:
        await self._ended.wait()
        if not self._is_flooding:
            await wait_at_most(_DRAIN_SECONDS, self._drained.wait())
        if self._is_flooding:
            raise Flooded(self.stdout.getvalue())
