"""Attempts at one task, side by side."""

from collections.abc import Awaitable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import ModalScreen

from roost.app.client.agents.roster import Change, Roster
from roost.app.client.attempts.contest import Contest
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.fleet import Row
from roost.widgets.changes.attempt_column import AttemptColumn
from roost.widgets.line_widget import LineWidget
from roost.widgets.status_bar import StatusBar

_NARROWEST = 40


class AttemptsScreen(ModalScreen[Row | None], inherit_bindings=False):
    """Its result is the attempt that the user wants to review."""

    AUTO_FOCUS = ""
    key_contexts = ("Attempts",)

    def __init__(self, contest: Contest, roster: Roster, selected: Row | None) -> None:
        super().__init__()
        self._contest, self._roster = contest, roster
        self._columns = [*map(AttemptColumn, contest.reviews)]
        ids = [review.row.id for review in contest.reviews]
        self._index = ids.index(selected.id) if selected and selected.id in ids else 0
        self._first = 0
        self._heading, self._footer = LineWidget(), StatusBar()

    def compose(self) -> ComposeResult:
        yield from (self._heading, Horizontal(*self._columns), self._footer)

    def on_mount(self) -> None:
        self._roster.watchers.append(self._catch_up)
        self._catch_up([])
        self._footer.sync(None)

    def on_unmount(self) -> None:
        self._roster.watchers.remove(self._catch_up)

    def on_resize(self) -> None:
        self._lay_out()

    def _catch_up(self, _: list[Change]) -> None:
        stale = self._contest.take(self._roster.rows.values())
        for column in self._columns:
            column.draw()
            if column.review in stale:
                column.run_worker(column.load(), exclusive=True)
            elif column.review not in self._contest.reviews:
                column.remove()
        self._columns = [c for c in self._columns if c.review in self._contest.reviews]
        if self._columns:
            self._lay_out()
        elif self.is_active:
            self.dismiss(None)

    def _lay_out(self) -> None:
        count, room = len(self._columns), max(self.app.size.width // _NARROWEST, 1)
        self._index = index = min(self._index, count - 1)
        self._first = max(0, min(max(self._first, index - room + 1), index, count - room))
        for place, column in enumerate(self._columns):
            column.display = self._first <= place < self._first + room
            column.set_class(place == index, "-current")
        self._heading.show(
            (("Attempts  ", "accent bold"), (self._contest.task, "text")),
            ((f"{index + 1} of {count}", "muted"),),
        )

    def _tell(self, work: Awaitable[str]) -> None:
        async def told() -> None:
            try:
                self._footer.flash(await work)
            except RoostError as error:
                self._footer.flash(str(error))
            for column in self._columns:
                column.draw()

        self.run_worker(told())

    def on_click(self, event: events.Click) -> None:
        for place, column in enumerate(self._columns):
            if column.display and column.region.contains(event.screen_x, event.screen_y):
                self.action_attempts_next(place - self._index)

    def action_attempts_next(self, step: int = 1) -> None:
        self._index = (self._index + step) % len(self._columns)
        self._lay_out()

    def action_attempts_previous(self) -> None:
        self.action_attempts_next(-1)

    def action_attempts_scroll_down(self, spots: int = 1) -> None:
        for column in self._columns:
            column.diff.scroll_spots(spots)

    def action_attempts_scroll_up(self) -> None:
        self.action_attempts_scroll_down(-1)

    def action_attempts_page_down(self, direction: int = 1) -> None:
        for column in self._columns:
            column.diff.page(direction)

    def action_attempts_page_up(self) -> None:
        self.action_attempts_page_down(-1)

    def action_attempts_check(self) -> None:
        self._tell(self._contest.check_all())

    def action_attempts_land(self) -> None:
        self._tell(self._contest.land(self._columns[self._index].review))

    def action_attempts_review(self) -> None:
        self.dismiss(self._columns[self._index].review.row)

    def action_attempts_close(self) -> None:
        self.dismiss(None)
