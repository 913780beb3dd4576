"""Moving between the list and the sessions. To leave a session never interrupts it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from roost.app.client.agents.roster import Change
from roost.app.client.agents.view import AgentView
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.desktop.deck import Deck
from roost.app.desktop.layout import TWO_PANES, Slot
from roost.app.desktop.row_panes import RowPanes
from roost.app.desktop.side_panes import SIDE_PANES
from roost.app.protocol.topics.fleet import Row
from roost.widgets.keys import KeyedApp, drained
from roost.widgets.pane import Pane, SidePane
from roost.widgets.row_pane import RowPane
from roost.widgets.session_row import SessionRow

if TYPE_CHECKING:
    from roost.widgets.agents.pane import AgentsPane

# Opening and closing panes out of sight must not hold up the painting of the one in sight.
_TIDY_SECONDS = 0.15


class Switchboard:
    def __init__(self, deck: Deck, view: AgentView) -> None:
        self.deck = deck
        self.view = view
        self.panes = RowPanes(deck, view)
        self.has_seen_list = False
        self.on_failure: Callable[[RoostError], None] = lambda error: None
        self._list: AgentsPane | None = None
        self._is_previewing = False
        self._previewed = ""
        self._awaited_hosts: set[str] = set()
        deck.on_keys_moved = self._keys_moved
        view.listing.is_by_directory = deck.arrangement.is_by_directory

    @property
    def row_pane(self) -> RowPane | None:
        """The row that has the keys, or else the one in the middle."""
        panes = (self.deck.current, self.deck.panes.get("main"))
        return next((pane for pane in panes if isinstance(pane, RowPane)), None)

    async def start(self) -> None:
        """Put back the panes of the last run, and follow the roster from here on."""
        self.view.roster.watchers.append(self._roster_changed)
        await self._fit_list()
        side = self.deck.arrangement.side
        if side in SIDE_PANES:
            await self.open_side(side, focus=False)
        elif (row := self.view.roster.rows.get(side)) and not self.panes.find(row.session):
            self.deck.put("side", await self.panes.pane_for(row))

    async def show(self, session: SessionClient) -> SessionRow:
        """Give the keys to the first session, which is already open."""
        twin = self.panes.find(session.id)
        await self.panes.add(pane := SessionRow(session))
        self.deck.put("main", pane, focus=True)
        if twin:
            await self.panes.close(twin)
        return pane

    async def replace(
        self, session: SessionClient, instead_of: str, on_replaced: Callable[[], None]
    ) -> None:
        deck, replaced = self.deck, [*filter(None, map(self.panes.find, (instead_of, session.id)))]
        self.panes.entered(pane := await self.panes.add(SessionRow(session)))

        def swap() -> None:
            slot = deck.slot if deck.current in replaced else None
            if slot := slot or next(filter(None, map(deck.slot_of, replaced)), None):
                deck.put(slot, pane)
            self.view.note_replaced(instead_of, session.id)
            on_replaced()

        assert isinstance(deck.app, KeyedApp)
        await deck.app.between_keys(swap)
        if not pane.is_current and session.is_background:
            await pane.detach()
        for old in replaced:
            await self.panes.close(old)

    async def attach(self, row: Row, slot: Slot = "main") -> None:
        pane = await self.panes.pane_for(row)
        if slot == "side":
            await self._move_beside(pane, row)
        self.deck.put(self.deck.slot_of(pane) or slot, pane, focus=True)
        self.view.listing.select(row.id)

    async def open_list(self, *, can_return: bool = False) -> None:
        view, left = self.view, self.row_pane
        row = left and view.roster.row_of(left.session_id)
        view.origin = row.id if row and can_return else ""
        if row:
            view.listing.select(row.id)
        await self._mount_list()
        self.deck.go_to("list")

    async def go_back(self) -> None:
        """To the session that was left with ←, or else to the shell."""
        if not (row := self.view.roster.rows.get(self.view.origin)):
            await self.view.front_end.quit()
            return
        try:
            await self.attach(row)
            if pane := self.panes.find(row.session):
                await pane.attach()
        except RoostError as error:
            self.on_failure(RoostError(f"{error}\nResume with: roost --resume {row.session}"))

    async def go_to(self, slot: Slot) -> None:
        if slot == "list" and self.view.is_allowed:
            await self.open_list(can_return=True)
        elif slot in self.deck.panes:
            self.deck.go_to(slot)

    async def open_side(self, label: str, *, focus: bool = True) -> None:
        pane = self.deck.panes.get("side")
        if not (isinstance(pane, SidePane) and label == pane.LABEL):
            await self.close_side()
            await self.deck.add(pane := SIDE_PANES[label].make())
            self.deck.remember(side=label)
        self.deck.put("side", pane, focus=focus)
        self._tell_side()

    async def close_side(self) -> None:
        pane = self.deck.panes.get("side")
        self.deck.put("side", None)
        self.deck.remember(side="")
        if isinstance(pane, SidePane):
            await pane.remove()
        elif isinstance(pane, RowPane):
            pane.act(pane.detach())

    def preview(self) -> None:
        """Show the selected row beside the list, if there is room."""
        if not self._is_previewing and self._list:
            self._is_previewing = True
            self._list.act(self._catch_up_with_selection())

    def group(self, *, by_directory: bool) -> None:
        self.view.listing.is_by_directory = by_directory
        self.deck.remember(is_by_directory=by_directory)

    async def _catch_up_with_selection(self) -> None:
        deck, shown = self.deck, None
        try:
            # Rows that the selection passes, by keys that wait or meanwhile, are never loaded.
            await drained(deck.app)
            while (row := self.view.listing.row) and row.id != shown and self._has_preview:
                if self._list and row.host and not self.panes.find(row.session):
                    self._list.act(self._fetch_preview(row))
                    break
                pane, shown = await self.panes.pane_for(row), row.id
                is_in_sight = pane.display and deck.slot_of(pane) == deck.beside_list
                is_selected = (now := self.view.listing.row) and now.id == row.id
                if self._has_preview and is_selected and not is_in_sight:
                    deck.beside_list = deck.slot_of(pane) or "main"
                    deck.put(deck.beside_list, pane)
                    self._tell_side()
        finally:
            self._is_previewing = False
        if shown and shown != self._previewed:
            self._previewed = shown
            deck.set_timer(_TIDY_SECONDS, partial(self._tidy, shown))

    async def _fetch_preview(self, row: Row) -> None:
        """Apart from other previews, as its host may have died without a word."""
        if row.host in self._awaited_hosts:
            return
        self._awaited_hosts.add(row.host)
        try:
            await self.panes.pane_for(row)
        finally:
            self._awaited_hosts.discard(row.host)
        self.preview()

    def _tidy(self, previewed: str) -> None:
        """Only once the selection has come to rest."""
        if previewed == self._previewed and not self._is_previewing:
            self.deck.run_worker(self.panes.tidy_previews())

    @property
    def _has_preview(self) -> bool:
        deck = self.deck
        return deck.slot == "list" and not deck.is_zoomed and deck.app.size.width >= TWO_PANES

    async def _move_beside(self, pane: RowPane, row: Row) -> None:
        if self.deck.slot_of(pane) != "side":
            await self.close_side()
        self.deck.put("side", pane)
        self.deck.remember(side=row.id)
        others = [other for other in self.panes.all if other.was_entered and other is not pane]
        if "main" in self.deck.panes:
            return
        if others:
            self.deck.put("main", others[-1])
        elif neighbours := self.view.listing.rows_around():
            self.deck.put("main", await self.panes.pane_for(neighbours[0]))

    async def _mount_list(self) -> None:
        if not self._list:
            from roost.widgets.agents.pane import AgentsPane

            self._list = AgentsPane(self.view, self)
            await self.deck.add(self._list)
            self.deck.put("list", self._list)

    @property
    def _wants_list(self) -> bool:
        return len(self.view.roster.rows) > 1 and self.view.is_allowed

    async def _fit_list(self) -> None:
        self.deck.wants_list = self._wants_list
        if self.deck.wants_list:
            await self._mount_list()
        self.deck.lay_out()

    def _tell_side(self) -> None:
        side, main = self.deck.panes.get("side"), self.deck.panes.get("main")
        if isinstance(side, SidePane):
            side.follow(main.session if isinstance(main, SessionRow) else None)

    def _keys_moved(self, pane: Pane) -> None:
        view = self.view
        view.notice = ""
        if isinstance(pane, RowPane):
            self.panes.entered(pane)
            pane.act(pane.attach())
            if row := view.roster.row_of(pane.session_id):
                view.listing.select(row.id)
            self._tell_side()
        elif pane is self._list:
            self.has_seen_list = True
            for left in self.panes.all:
                if isinstance(left, SessionRow) and not left.is_background:
                    view.notice = "Your conversation moved to the background"
                    view.dispatcher.inherit_mode(left.session)
                left.act(left.detach())
        if self._list:
            self._list.sync()

    def _roster_changed(self, changes: list[Change]) -> None:
        for before, after in changes:
            if (row := after or before) and (pane := self.panes.find(row.session)):
                if after:
                    pane.show_row(after)
                elif pane.is_background and not _is_being_replaced(pane):
                    self.deck.run_worker(self._row_gone(pane))
        if self.deck.wants_list != self._wants_list:
            self.deck.run_worker(self._fit_list())

    async def _row_gone(self, pane: RowPane) -> None:
        if pane.is_current:
            await self.open_list()
        await self.panes.close(pane)


def _is_being_replaced(pane: RowPane) -> bool:
    return isinstance(pane, SessionRow) and pane.composer.is_switching
