"""The link to another machine, kept up for as long as the screen is open."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar, cast

import msgspec

from roost.app.client.stream import Connection, Guard
from roost.app.config.errors import RoostError
from roost.app.config.hosts import HostEntry
from roost.app.config.launch import Launch
from roost.app.config.waiting import wait_at_most
from roost.app.protocol.hosts.border import Border
from roost.app.protocol.hosts.link import HostLink
from roost.app.protocol.requests import Open, Ping, Request
from roost.app.protocol.wire import Disconnected

T = TypeVar("T")
_PAUSES = (0.25, 0.5, 1, 2, 4, 8, 15, 30)
_SILENT_SECONDS = 10


class HostConnection(Connection):
    border: Border

    async def request(self, request: Request[T]) -> T:
        try:
            result = await super().request(request)
        except msgspec.MsgspecError:
            raise RoostError(f"{self.border.name} sent an answer that cannot be read.") from None
        if isinstance(request, Open):
            self.border.checked_id(cast(str, result))
        return result

    async def watch_over(self) -> None:
        """Until it ends or falls silent. A link that is cut may never say so."""
        frames_at_ping = None
        while not (await asyncio.wait([self.reading], timeout=_SILENT_SECONDS))[0]:
            if frames_at_ping == self.frames_read:
                return
            frames_at_ping = self.frames_read
            with suppress(RoostError, TimeoutError):
                await asyncio.wait_for(self.request(Ping()), _SILENT_SECONDS)

    def close(self) -> None:
        # Closing in good order would wait for a dead link to take what is unsent.
        self._writer.transport.abort()

    def _loss(self) -> Disconnected:
        return Disconnected(self.border.loss)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        # Nonsense from a host costs its link, and not the screen.
        with suppress(msgspec.MsgspecError, RoostError, ValueError):
            await super()._read(reader)


class RemoteHost:
    def __init__(self, name: str, entry: HostEntry, launch: Launch, guards: Sequence[Guard]):
        self.name = name
        self.entry = entry
        self.problem = ""
        """Why it cannot be reached. Empty while it can, and until the first try has ended."""
        self.on_change: Callable[[], None] = lambda: None
        self._launch = launch
        self._guards = guards
        self._connection: HostConnection | None = None
        self._changed = asyncio.Event()
        self._is_wanted = asyncio.Event()
        self._keeper = asyncio.create_task(self._keep())

    @property
    def is_connected(self) -> bool:
        return bool(self._connection and not self._connection.reading.done())

    async def connect(self) -> Connection:
        """Fails at once while the host is down, and has it tried again without the pause."""
        while not (self.is_connected and self._connection):
            if self.problem:
                self._is_wanted.set()
                raise RoostError(self.problem)
            await self._changed.wait()
        return self._connection

    async def wait_for_return(self) -> None:
        while not self.is_connected:
            await self._changed.wait()

    def close(self) -> None:
        self._keeper.cancel()
        self._report(f"{self.name} is no longer among the hosts.")

    async def _keep(self) -> None:
        failures, clock = 0, asyncio.get_running_loop().time
        while True:
            try:
                began = await self._stay_connected()
                self._report(f"Lost the link to {self.name}. Reconnecting.")
                # A host that hangs up at once is failing too.
                failures = 0 if clock() - began > _SILENT_SECONDS else failures
            except RoostError as error:
                self._report(str(error))
            self._is_wanted.clear()
            await wait_at_most(_PAUSES[failures], self._is_wanted.wait())
            failures = min(failures + 1, len(_PAUSES) - 1)

    async def _stay_connected(self) -> float:
        """Gives the time at which the link came up."""
        link = HostLink(self.name, self.entry, self._launch.env)
        try:
            await _on_its_own_thread(link.connect)
            connection = await HostConnection.over(link, (*self._guards, link.border))
            self._connection, connection.border = connection, link.border
            began = asyncio.get_running_loop().time()
            self._report("")
            await connection.watch_over()
            return began
        finally:
            if self._connection:
                self._connection.close()
            self._connection = None
            link.end_command()

    def _report(self, problem: str) -> None:
        self.problem = problem
        self._changed.set()
        self._changed.clear()
        self.on_change()


async def _on_its_own_thread(blocking: Callable[[], object]) -> None:
    """Dead hosts would fill the loop's few shared threads."""
    pool = ThreadPoolExecutor(1)
    try:
        await asyncio.get_running_loop().run_in_executor(pool, blocking)
    finally:
        pool.shutdown(wait=False)
