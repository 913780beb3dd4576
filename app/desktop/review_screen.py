"""The part of the main screen that opens the inbox, the changes and the attempts."""

from typing import TYPE_CHECKING, cast

from textual.actions import SkipAction

from roost.app.desktop.layout import Slot
from roost.app.desktop.pane_screen import PaneScreen
from roost.app.desktop.side_panes import CHANGES
from roost.app.protocol.topics.fleet import Row
from roost.widgets.pane import Pane, SidePane

if TYPE_CHECKING:
    from roost.widgets.changes.pane import ChangesPane


class ReviewScreen(PaneScreen, inherit_bindings=False):
    _came_from: Slot = "main"

    async def show_changes(self, row: Row, *, only_new: bool = False) -> None:
        if not _as_changes(self.deck.current):
            self._came_from = self.deck.slot
        await self.switchboard.open_side(CHANGES, focus=False)
        pane = _as_changes(self.deck.panes["side"])
        assert pane
        # With no room for a preview, the row chosen in the list is not the one in the middle.
        pane.show_row(row)
        pane.narrow(only_new=only_new)
        self.deck.go_to("side")

    async def compare_attempts(self, row: Row | None) -> None:
        from roost.app.client.attempts.contest import Contest, attempts_with
        from roost.app.desktop.attempts_screen import AttemptsScreen

        view = self.view
        rows = attempts_with(row, view.roster.rows.values())
        contest = Contest(rows, view.launch, view.service, view.front_end)
        if chosen := await self.app.push_screen_wait(AttemptsScreen(contest, view.roster, row)):
            view.listing.select(chosen.id)
            await self.show_changes(chosen)

    @property
    def _current(self) -> Pane:
        if not self.deck.current:
            raise SkipAction
        return self.deck.current

    @property
    def _row(self) -> Row | None:
        if pane := _as_changes(self.deck.current):
            return pane.review.row if pane.review else None
        if self.deck.slot == "list":
            return self.view.listing.row
        own = self.switchboard.row_pane
        return self.view.roster.row_of(own.session_id) if own else None

    def action_app_inbox(self) -> None:
        from roost.app.client.inbox.picker import Inbox

        self._current.act(Inbox(self.view.service, self.view.front_end).open())

    def action_app_attempts(self) -> None:
        self._current.act(self.compare_attempts(self._row))

    async def action_app_changes(self) -> None:
        if _as_changes(self.deck.current):
            await self.action_diff_dismiss()
        elif row := self._row:
            await self._before_next_key(self.show_changes(row))

    async def action_diff_back(self) -> None:
        self.deck.go_to(self._came_from)

    async def action_diff_dismiss(self) -> None:
        self.deck.go_to(self._came_from)
        await self._before_next_key(self.switchboard.close_side())


def _as_changes(pane: Pane | None) -> "ChangesPane | None":
    """By its label, so that its class need not be imported."""
    is_changes = isinstance(pane, SidePane) and pane.LABEL == CHANGES
    return cast("ChangesPane", pane) if is_changes else None
