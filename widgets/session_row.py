"""A session's pane as one row among many."""

import time
from pathlib import Path

from roost.app.client.agents.words import recap
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.fleet import Row
from roost.widgets.row_pane import RowPane
from roost.widgets.session_pane import SessionPane


class SessionRow(SessionPane, RowPane):
    key_contexts = (*SessionPane.key_contexts, "Session")  # type: ignore[assignment]

    def __init__(self, session: SessionClient) -> None:
        super().__init__(session)
        self._row: Row | None = None
        self._seen_ending: float | None = None

    @property
    def session_id(self) -> str:
        return self.session.id

    @property
    def is_background(self) -> bool:
        return self.session.is_background

    @property
    def emptied_at(self) -> float:
        return self.composer.emptied_at

    def show_row(self, row: Row) -> None:
        self._row = row
        self.session.is_background |= row.is_background
        if self.session.is_attached:
            self._seen_ending = row.ended
        place = row.branch if row.worktree else Path(row.directory).name
        if row.host:
            place += f" @{row.host}"
        self.set_title(f"{row.label} · {place}" if row.name or row.prompt else place)
        if self.is_background:
            self.session_name = row.label
            self.show_name()

    async def attach(self) -> None:
        session, row, seen = self.session, self._row, self._seen_ending
        was_away = not session.is_attached
        if was_away and row and not row.is_loaded:
            session.outage = "Session is starting"
            session.on_change()
        try:
            await session.attach()
        except RoostError:
            session.outage = "This session could not be opened."
            raise
        if was_away and row and row.summary and row.ended and row.ended != seen:
            self._seen_ending = row.ended
            session.note("info", recap(row, time.time()))

    async def detach(self) -> None:
        await self.session.detach()

    async def close(self) -> None:
        await self.session.leave(end=False)
