"""A server as a child process.

The SDK's own transport has no umask and no limit on a line, and leaves a launcher's children alive.
"""

import asyncio
import subprocess
import time
from asyncio.subprocess import SubprocessStreamProtocol
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import psutil

from roost.app.config.encoding import as_text
from roost.app.config.launch import OWNER
from roost.app.config.turnstile import wait_to_spawn
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import LARGEST_MESSAGE, TOO_LARGE, Channel, Host, ServerError
from roost.app.protocol.text import plain_output
from roost.app.tools.shell.processes import ProcessTree, kill_strays

_CHUNK = 64 << 10
_REMARKS_KEPT = 600
_PAUSE_SECONDS = 0.002
_GRACE_SECONDS = 0.5
# Its input ends when the worker does, however that happens.
_WATCHDOG = 'read _; kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"'


class _Child(SubprocessStreamProtocol):
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader

    def __init__(self) -> None:
        super().__init__(_CHUNK, asyncio.get_running_loop())
        self.has_exited = asyncio.Event()
        self._remarks = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        assert isinstance(transport, asyncio.SubprocessTransport)
        self.process = transport
        self.listener = asyncio.create_task(self._keep_remarks())

    def process_exited(self) -> None:
        super().process_exited()
        self.has_exited.set()
        # A grandchild may hold the pipes open for ever.
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self.process.close)

    def remarks(self) -> str:
        text = plain_output(as_text(self._remarks)).strip()
        return text and f"It printed: {text}"

    def _note(self, data: bytes | bytearray) -> None:
        self._remarks = (self._remarks + data[-_REMARKS_KEPT:])[-_REMARKS_KEPT:]

    async def _keep_remarks(self) -> None:
        while chunk := await self.stderr.read(_CHUNK):
            self._note(chunk)
            await asyncio.sleep(5 * _PAUSE_SECONDS)

    async def lines(self) -> AsyncIterator[bytes]:
        pending = bytearray()
        while chunk := await self.stdout.read(_CHUNK):
            pending += chunk
            if len(pending) > LARGEST_MESSAGE:
                raise ServerError(TOO_LARGE)
            if b"\n" in chunk:
                whole, _, pending = pending.rpartition(b"\n")
                for line in bytes(whole).split(b"\n"):
                    if not line.lstrip().startswith(b"{"):
                        self._note(line + b"\n")
                    yield line
            await asyncio.sleep(_PAUSE_SECONDS if len(chunk) == _CHUNK else 0)
        with suppress(TimeoutError):
            async with asyncio.timeout(2 * _GRACE_SECONDS):
                await self.has_exited.wait()
                await asyncio.shield(self.listener)
        if (code := self.process.get_returncode()) is None:
            raise ServerError("It closed its output.")
        raise ServerError(f"It ended with {'signal' if code < 0 else 'exit code'} {abs(code)}.")

    async def send(self, message: str) -> None:
        # If it has gone, its output will say why.
        with suppress(ConnectionError):
            self.stdin.write(f"{message}\n".encode())
            await self.stdin.drain()


@asynccontextmanager
async def stdio(server: Definition, host: Host) -> AsyncIterator[Channel]:
    spec, owner = server.spec, f"{host.owner}/{server.prefix}"
    if host.may_have_strays:
        await asyncio.to_thread(kill_strays, owner)
    own = {name: str(value) for name, value in spec.env.items()}
    await wait_to_spawn()
    try:
        process, child = await asyncio.get_running_loop().subprocess_exec(
            _Child,
            *spec.argv,
            cwd=host.folder_for(server),
            env={**host.env_for(server), **own, OWNER: owner},
            umask=host.launch.umask,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise ServerError(f"Cannot run {server.written.command}: {cause}.") from None
    end = partial(_end, _tree_of(process.get_pid()), owner, _watchdog_for(process.get_pid()))
    try:
        yield Channel(child.lines(), child.send, child.remarks)
    finally:
        child.stdin.close()
        try:
            await asyncio.shield(asyncio.to_thread(end))
        finally:
            child.listener.cancel()
            process.close()


def _tree_of(pid: int) -> ProcessTree | None:
    try:
        return ProcessTree.of(pid)
    except psutil.Error:
        return None


def _watchdog_for(group: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={"PATH": "/usr/bin:/bin"},
        start_new_session=True,
    )


def _end(tree: ProcessTree | None, owner: str, watchdog: "subprocess.Popen[bytes]") -> None:
    """The server has a moment to notice that its input has ended."""
    deadline = time.monotonic() + _GRACE_SECONDS
    while tree and tree.has_leader() and time.monotonic() < deadline:
        time.sleep(0.01)
    if tree:
        tree.kill()
    kill_strays(owner)
    with watchdog:
        watchdog.kill()
