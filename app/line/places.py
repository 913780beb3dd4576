"""Moving between the list and the sessions, and the news of those that the user is not in."""

from collections.abc import Callable

from roost.app.client.agents.job import JobClient
from roost.app.client.agents.news import news_in
from roost.app.client.agents.roster import Change
from roost.app.client.agents.view import AgentView
from roost.app.client.session import SessionClient
from roost.app.line.host_news import HostNews
from roost.app.line.job_place import JobPlace
from roost.app.line.list_place import ListPlace
from roost.app.line.place import Place
from roost.app.line.session_place import SessionPlace
from roost.app.line.speech import phrase
from roost.app.line.stage import Stage
from roost.app.protocol.topics.fleet import Row


class Places:
    def __init__(self, stage: Stage, view: AgentView) -> None:
        self.stage, self.view = stage, view
        self.current: Place | None = None
        self.list: ListPlace | None = None
        self._rows: dict[str, Place] = {}
        """By session. One that the user has been in keeps its draft, and its place in reading."""
        self._hosts = HostNews(view.service)
        view.roster.watchers.append(self._roster_changed)

    @property
    def session(self) -> SessionClient | None:
        return self.current.session if isinstance(self.current, SessionPlace) else None

    def ring(self) -> None:
        preferences = self.view.front_end.preferences
        channel = preferences.settings.values.preferred_notif_channel
        if preferences.has_screen_reader and channel != "notifications_disabled":
            self.stage.console.signal("\a")

    async def show(self, session: SessionClient) -> None:
        """Go to the first session, which is already open."""
        await self._go(self._add(session))

    async def replace(
        self, session: SessionClient, instead_of: str, on_replaced: Callable[[], None]
    ) -> None:
        twin = self._rows.get(session.id)
        if session.id != instead_of:
            await self._close(session.id)
        replaced = self._rows.pop(instead_of, None)
        place = self._add(session)
        if self.current in (replaced, twin):
            self.current = self.stage.place = place
        self.view.note_replaced(instead_of, session.id)
        on_replaced()
        if replaced:
            await replaced.close()
        await (self._go(place) if place.is_current else place.leave())

    async def attach(self, row: Row) -> None:
        if row.session not in self._rows:
            watched = await self.view.watch(row)
            self._rows[row.session] = (
                JobPlace(self, watched)
                if isinstance(watched, JobClient)
                else SessionPlace(self, watched)
            )
        self.view.listing.select(row.id)
        await self._go(self._rows[row.session])

    async def open_list(self) -> None:
        view, row = self.view, self.view.roster.row_of(self._current_id)
        view.origin = row.id if row else ""
        if row:
            view.listing.select(row.id)
        if (session := self.session) and not session.is_background:
            view.notice = "Your conversation moved to the background."
            view.dispatcher.inherit_mode(session)
        self.list = self.list or ListPlace(self)
        await self._go(self.list)

    async def go_back(self) -> None:
        """To the session that was left for the list, or else to the shell."""
        row = self.view.roster.rows.get(self.view.origin)
        await (self.attach(row) if row else self.view.front_end.quit())

    async def close(self) -> None:
        self.view.roster.close()
        for place in filter(None, (self.list, *self._rows.values())):
            await place.close()

    @property
    def _current_id(self) -> str:
        return next((key for key, place in self._rows.items() if place is self.current), "")

    def _add(self, session: SessionClient) -> SessionPlace:
        row = self.view.roster.row_of(session.id)
        session.is_background |= bool(row and row.is_background)
        place = self._rows[session.id] = SessionPlace(self, session)
        return place

    async def _go(self, place: Place) -> None:
        if self.current and self.current is not place:
            await self.current.leave()
        self.current = self.stage.place = place
        await place.enter()
        self.stage.note_move()

    async def _close(self, session: str) -> None:
        if place := self._rows.pop(session, None):
            await place.close()

    def _roster_changed(self, changes: list[Change]) -> None:
        self.stage.console.mention(*self._hosts.of_links())
        if (arrived := self._hosts.first_rows(changes)) and self.list and self.current is self.list:
            self.list.introduce(arrived)
        for row, headline in news_in(changes):
            # A foreground session has a terminal of its own to do this.
            is_unheard = row.is_background and row.session != self._current_id
            if is_unheard and self.view.listing.covers(row):
                self._announce(row, headline)
        for before, after in changes:
            if (changed := after or before) and (place := self._rows.get(changed.session)):
                if isinstance(place, SessionPlace):
                    place.session.is_background |= changed.is_background
                    if place.composer.is_switching:
                        continue
                if not after and place.is_background:
                    self.stage.run(self._row_gone(changed))

    def _announce(self, row: Row, headline: str) -> None:
        front_end = self.view.front_end
        self.stage.console.mention(phrase(headline, row.summary))
        self.ring()
        if not front_end.preferences.has_screen_reader:
            front_end.terminal.notify(headline, row.summary)

    async def _row_gone(self, row: Row) -> None:
        was_current = row.session == self._current_id
        await self._close(row.session)
        if was_current:
            self.current, self.view.notice = None, f"{row.label} has gone."
            await self.open_list()
