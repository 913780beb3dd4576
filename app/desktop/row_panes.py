"""The panes that show rows. One that the user has been in lasts as long as its row does."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from roost.app.client.agents.job import JobClient
from roost.app.client.agents.view import AgentView
from roost.app.config.errors import RoostError
from roost.app.desktop.deck import Deck
from roost.app.desktop.reclaiming import Reclaimer
from roost.app.protocol.topics.fleet import Row
from roost.widgets.row_pane import RowPane
from roost.widgets.session_row import SessionRow

_PREVIEWS_KEPT = 4


class RowPanes:
    def __init__(self, deck: Deck, view: AgentView) -> None:
        self.all: list[RowPane] = []
        """The one that had the keys last comes last."""
        self._deck = deck
        self._view = view
        self._reclaimer = Reclaimer()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def find(self, session: str) -> RowPane | None:
        return next((pane for pane in self.all if pane.session_id == session), None)

    async def add(self, pane: RowPane) -> RowPane:
        self.all.insert(0, pane)
        await self._deck.add(pane)
        if row := self._view.roster.row_of(pane.session_id):
            pane.show_row(row)
        return pane

    async def pane_for(self, row: Row) -> RowPane:
        """A new one only watches: it wakes nothing until it is attached."""
        async with self._changing(row.session):
            return self.find(row.session) or await self.add(await self._watch(row))

    def entered(self, pane: RowPane) -> None:
        pane.was_entered = True
        self.all.sort(key=lambda other: other is pane)

    async def close(self, pane: RowPane) -> None:
        async with self._changing(pane.session_id):
            if pane in self.all:
                self.all.remove(pane)
                await self._deck.discard(pane)
                await pane.close()
                self._reclaimer.pane_closed()

    async def tidy_previews(self) -> None:
        """Have the selection's neighbours ready, and keep only the latest few others."""
        # Nobody asked for these, so they must not restart a service that was stopped.
        if self._view.service.is_connected:
            for row in self._view.listing.rows_around():
                with suppress(RoostError):
                    await self.pane_for(row)
        unused = [p for p in self.all if not (p.was_entered or self._deck.slot_of(p))]
        for pane in unused[_PREVIEWS_KEPT:]:
            await self.close(pane)

    def _changing(self, session: str) -> asyncio.Lock:
        """One for each session, so that no pane waits for another's host."""
        return self._locks.setdefault(session, asyncio.Lock())

    async def _watch(self, row: Row) -> RowPane:
        watched = await self._view.watch(row)
        if not isinstance(watched, JobClient):
            return SessionRow(watched)
        from roost.widgets.job_pane import JobPane

        return JobPane(watched)
