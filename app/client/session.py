"""One session as a client sees it: its view state, and the ways to act on it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from roost.app.client.connection import Connection, Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.transcript import Transcript
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch, Mode
from roost.app.protocol import events as e
from roost.app.protocol import requests as q
from roost.app.protocol.records import Event, Level
from roost.app.protocol.wire import Disconnected

T = TypeVar("T")


class SessionClient:
    status: e.Status
    """Set once `open` has returned."""

    def __init__(self, launch: Launch, front_end: FrontEnd, service: Service) -> None:
        self.launch = launch
        self.front_end = front_end
        self.service = service
        self.on_change: Callable[[], None] = lambda: None
        self.id = ""
        self.transcript = Transcript()
        self.outage = ""
        """Why the session cannot be reached; empty while it can."""
        self._connection: Connection | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._connecting = asyncio.Lock()
        self._paging = asyncio.Lock()
        self._was_stopped = False

    @property
    def is_working(self) -> bool:
        return self.status.working_since is not None

    async def open(self, target: q.Target) -> None:
        connection = self._connection = await self.service.connect()
        self.id = await connection.request(q.Open(self.launch, target))
        connection.listeners[self.id] = self._apply
        await connection.request(q.Attach(self.id))
        self._was_stopped = False
        self._report_outage("")
        self._keeper = asyncio.create_task(self._keep(connection))

    async def request(self, request: q.Request[T]) -> T:
        return await (await self._attached()).request(request)

    async def cycle_mode(self) -> None:
        mode: Mode = "acceptEdits" if self.status.mode == "default" else "default"
        await self.request(q.Configure(self.id, mode=mode))

    async def load_older(self) -> None:
        transcript = self.transcript
        older = transcript.older
        async with self._paging:
            # Whoever held the lock may have loaded this very page.
            if older and transcript.older == older:
                transcript.prepend(await self.request(q.LoadOlder(self.id, older)))
                self.on_change()

    def note(self, level: Level, text: str) -> None:
        """Tell this user something that is no part of the session."""
        self._apply(e.Advised(level, text))

    async def leave(self, *, end: bool) -> None:
        """Without `end`, the session goes on in the background."""
        if self._keeper:
            self._keeper.cancel()
        if (connection := self._connection) and connection.listeners.pop(self.id, None):
            with suppress(RoostError, TimeoutError):
                await asyncio.wait_for(connection.request(q.Close(self.id, end=end)), 6)

    async def _attached(self) -> Connection:
        async with self._connecting:
            while self.outage or not self._connection or self._connection.reading.done():
                with suppress(Disconnected):
                    await self.open(q.Target(resume=self.status.log, reconnect=True))
            return self._connection

    async def _keep(self, connection: Connection) -> None:
        await asyncio.shield(connection.reading)
        if not self._was_stopped:
            self._report_outage("Reconnecting to the background service.")
            try:
                await self._attached()
            except RoostError as error:
                self._report_outage(str(error))

    def _report_outage(self, outage: str) -> None:
        self.outage = outage
        self.on_change()

    def _apply(self, event: Event) -> None:
        match event:
            case e.Attached():
                self.transcript = Transcript()
                self.transcript.prepend(event.page)
            case e.Status():
                self.status = event
            case e.Stopped():
                self._was_stopped = True
                self.outage = (
                    "The background service was stopped. Sending a prompt starts it again."
                )
            case _:
                self.transcript.apply(event)
        self.on_change()
