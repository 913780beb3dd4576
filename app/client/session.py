"""One session as a client sees it: its view state, and the ways to act on it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from roost.app.client.asking import tell
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.stream import Connection
from roost.app.client.switching import switch_to
from roost.app.client.transcript import Transcript
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol import events as e
from roost.app.protocol import requests as q
from roost.app.protocol.dialogs import Body
from roost.app.protocol.records import Event, Level, TurnEnded
from roost.app.protocol.topics.extensions import SequenceSent
from roost.app.protocol.topics.fleet import Detach, Preview, Row
from roost.app.protocol.topics.permissions import CycleMode
from roost.app.protocol.wire import Disconnected

if TYPE_CHECKING:
    from roost.app.client.composing.session import SessionComposer

T = TypeVar("T")
# A host that never hears of a parting lets go of the session when the link ends.
_PARTING_SECONDS = 0.5
_MOST_ENTRIES_PREVIEWED = 100


class SessionClient:
    status: e.Status
    """Set once `open` or `preview` has returned."""
    composer: "SessionComposer"
    """Set once a front end shows the session."""

    def __init__(self, launch: Launch, front_end: FrontEnd, service: Service) -> None:
        self.launch = launch
        self.front_end = front_end
        self.service = service
        self.on_change: Callable[[], None] = lambda: None
        self.on_stream: Callable[[], None] = lambda: self.on_change()
        """In place of `on_change`, when all that has changed is the text of a reply."""
        self.id = ""
        self.transcript = Transcript()
        self.outage = ""
        """Why the session cannot be reached; empty while it can."""
        self.is_background = False
        """Leaving it, or quitting, does not end it."""
        self.is_attached = False
        """Otherwise it is only watched, which neither wakes it nor keeps it loaded."""
        self._is_held = False
        self._is_previewed = False
        self._was_never_entered = False
        self._connection: Connection | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._connecting = asyncio.Lock()
        self._paging = asyncio.Lock()
        self._was_stopped = False
        self._error_in_outage = ""
        """Coming back starts the transcript afresh, and may be too soon for it to be read."""

    @property
    def is_working(self) -> bool:
        return self.status.working_since is not None

    @property
    def host(self) -> str:
        """Unless this is empty, its paths are another machine's, and must not be used here."""
        return self.launch.host

    @property
    def local_folder(self) -> Path:
        """Where a file that the user asks for is saved."""
        return Path(self.launch.directory if self.host else self.status.directory)

    def short_path(self, path: str) -> str:
        return self.launch.paths.shorten(Path(path), Path(self.status.directory))

    def require_local(self, what: str) -> None:
        if self.host:
            raise RoostError(
                f"{what} works on this machine's files. Run it in Roost on {self.host}."
            )

    async def open(self, target: q.Target) -> None:
        connection, self.is_attached = await self._connect(), True
        id = await connection.request(q.Open(self.launch, target))
        if not self.service.owners.claim(self.host, id):
            raise RoostError(f"Session {id} is another machine's, not {self.host}'s.")
        self.id, self._is_held = id, True
        if not self._is_previewed:
            connection.listeners[self.id] = self._apply
            await connection.request(q.Attach(self.id))
        self._resume(connection)

    async def successor(self, target: q.Target, launch: Launch) -> "SessionClient":
        session = SessionClient(launch, self.front_end, self.service)
        await session.open(target)
        # What takes the place of a background session is one too.
        if self.is_background:
            await session.detach()
            await session.attach()
        return session

    async def preview(self, row: Row) -> None:
        self.id, self.is_background = row.session, True
        self._was_never_entered = True
        await self._watch()

    async def attach(self) -> None:
        self.is_attached, self._was_never_entered = True, False
        await self._attached()

    async def detach(self) -> None:
        """Let go of it, and go on watching. It is a background session from now on."""
        was_attached, self.is_attached, self.is_background = self.is_attached, False, True
        async with self._connecting:
            if was_attached and self._connection and not self._connection.reading.done():
                self._is_held, self._is_previewed = False, True
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PARTING_SECONDS if self.host else None):
                        await self._connection.request(Detach(self.id))

    async def request(self, request: q.Request[T]) -> T:
        if not self.is_attached:
            return await self.service.request(request, self.host)
        return await (await self._attached()).request(request)

    async def cycle_mode(self) -> None:
        await self.request(CycleMode(self.id))

    async def load_older(self) -> None:
        transcript = self.transcript
        older = transcript.older
        async with self._paging:
            # Whoever held the lock may have loaded this very page.
            if older and transcript.older == older:
                transcript.prepend(await self.service.request(q.LoadOlder(self.id, older)))
                self.on_change()

    async def load_everything(self) -> None:
        while self.transcript.older:
            await self.load_older()

    def note(self, level: Level, text: str) -> None:
        """Tell this user something that is no part of the session."""
        if level == "error" and self._connection and self._connection.reading.done():
            self._error_in_outage = text
        self._apply(e.Advised(level, text))

    async def tell(self, title: str, *body: Body) -> None:
        await tell(self.front_end, title, *body)

    async def go_on_in(self, making: q.Request[str]) -> "SessionClient":
        return await switch_to(self, q.Target(resume=await self.request(making), reconnect=True))

    async def leave(self, *, end: bool) -> None:
        """Without `end`, the session goes on in the background."""
        if self._keeper:
            self._keeper.cancel()
        # Another client of this session may have taken over on the same connection.
        if (connection := self._connection) and connection.listeners.get(self.id) == self._apply:
            del connection.listeners[self.id]
            seconds = _PARTING_SECONDS if self.host and not end else 6
            with suppress(RoostError, TimeoutError):
                await asyncio.wait_for(connection.request(q.Close(self.id, end=end)), seconds)

    async def _connect(self) -> Connection:
        if (connection := await self.service.machine(self.host).connect()) is not self._connection:
            self._connection, self._is_held, self._is_previewed = connection, False, False
        return connection

    async def _watch(self) -> None:
        connection = await self._connect()
        connection.listeners[self.id] = self._apply
        await connection.request(Preview(self.id))
        self._is_previewed = True
        self._resume(connection)

    def _resume(self, connection: Connection) -> None:
        self._was_stopped = False
        self._report_outage("")
        self._start_keeper(self._keep(connection))

    def _start_keeper(self, keeping: Coroutine[None, None, None]) -> None:
        if self._keeper and self._keeper is not asyncio.current_task():
            self._keeper.cancel()
        self._keeper = asyncio.create_task(keeping)

    async def _attached(self) -> Connection:
        async with self._connecting:
            while not (self._is_held and self._connection) or self._connection.reading.done():
                with suppress(Disconnected):
                    await self.open(q.Target(resume=self.status.log, reconnect=True))
            return self._connection

    async def _keep(self, connection: Connection) -> None:
        machine = self.service.machine(self.host)
        await asyncio.shield(connection.reading)
        if self.host:
            self._report_outage(f"Reconnecting to {self.host}. The session goes on there.")
            while self._connection and self._connection.reading.done():
                await machine.wait_for_return()
                await self._come_back()
            return
        if self.is_attached and not self._was_stopped:
            self._report_outage("Reconnecting to the background service.")
        else:
            await machine.wait_for_return()
        await self._come_back()

    async def _come_back(self) -> None:
        try:
            await (
                self._attached() if self.is_attached and not self._was_stopped else self._watch()
            )
        except RoostError as error:
            self._report_outage(str(error))

    def _report_outage(self, outage: str) -> None:
        self.outage = outage
        self.on_change()

    @property
    def _has_outgrown_preview(self) -> bool:
        """Then it starts afresh from the latest page, or a list left open would grow for ever."""
        return self._was_never_entered and self.transcript.end > _MOST_ENTRIES_PREVIEWED

    def _apply(self, event: Event) -> None:
        match event:
            case e.Streamed():
                self.transcript.apply(event)
                self.on_stream()
                return
            case e.Attached():
                self.transcript, self.outage, self._was_stopped = Transcript(), "", False
                self.transcript.prepend(event.page)
                if error := self._error_in_outage:
                    self._error_in_outage = ""
                    self.note("warning", f"Connected again, after this: {error}")
            case e.Status():
                self.status = event
            case e.Stopped():
                self._was_stopped, self._is_held = not event.will_return, False
                self.outage = event.message
                if event.will_return and self.is_attached:
                    self._start_keeper(self._come_back())
            case SequenceSent():
                self.front_end.terminal.send(event.sequence)
            case TurnEnded() if self._has_outgrown_preview:
                self.transcript.apply(event)
                self._start_keeper(self._come_back())
            case _:
                self.transcript.apply(event)
        self.on_change()
