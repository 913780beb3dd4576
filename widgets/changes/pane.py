"""What each key does in the changes pane."""

from collections.abc import Awaitable, Callable

from textual.actions import SkipAction

from roost.app.client.changes import words
from roost.app.client.changes.outline import step
from roost.app.client.changes.review import Review
from roost.app.client.picker import Item, Picker, Tab
from roost.widgets.changes.frame import ChangesFrame

_ROWS_ABOVE_HUNK = 5


class ChangesPane(ChangesFrame):
    LABEL = "Changes"
    key_contexts = ("DiffDialog",)

    @property
    def _review(self) -> Review:
        if not self.review:
            raise SkipAction
        return self.review

    def _need_lines(self) -> None:
        if not self.diff.outline.spots:
            raise SkipAction

    def _do(self, work: Callable[[Review], Awaitable[str]]) -> None:
        async def then_tell(review: Review) -> None:
            try:
                if outcome := await work(review):
                    self.flash(outcome)
            finally:
                if self.is_attached:
                    self.reload()

        self.act(then_tell(self._review))

    def action_diff_next_line(self) -> None:
        self.diff.move_to(self.diff.cursor + 1)

    def action_diff_previous_line(self) -> None:
        self.diff.move_to(self.diff.cursor - 1)

    def action_diff_next_hunk(self, direction: int = 1) -> None:
        place = step(self.diff.outline.changes, self.diff.cursor, direction)
        self.diff.move_to(place, rows_above=_ROWS_ABOVE_HUNK)

    def action_diff_previous_hunk(self) -> None:
        self.action_diff_next_hunk(-1)

    def action_diff_next_file(self, direction: int = 1) -> None:
        self._need_lines()
        outline = self.diff.outline
        self.go_to_file((outline.spots[self.diff.cursor].file + direction) % len(outline.files))

    def action_diff_previous_file(self) -> None:
        self.action_diff_next_file(-1)

    def action_diff_find_file(self) -> None:
        async def find(review: Review) -> None:
            tab = Tab(
                [
                    Item(file.path, file.name, words.plain(words.tally([file])))
                    for file in self.diff.outline.files
                ]
            )
            picked = await review.front_end.pick(Picker("Go to a file", lambda: [tab], query=""))
            if picked.item and (place := self.diff.outline.nearest(picked.item.id, 0)) is not None:
                self.diff.move_to(place, rows_above=0)

        self.act(find(self._review))

    def action_scroll_page_down(self) -> None:
        self.diff.page(1)

    def action_scroll_page_up(self) -> None:
        self.diff.page(-1)

    def action_scroll_top(self) -> None:
        self.diff.move_to(0)

    def action_scroll_bottom(self) -> None:
        self.diff.move_to(len(self.diff.outline.spots))

    def action_diff_split(self) -> None:
        self.diff.split(not self.diff.outline.is_split)

    def action_diff_next_source(self) -> None:
        self.narrow(only_new=not self._review.only_new)

    def action_diff_reload(self) -> None:
        self.reload()

    def action_diff_comment(self) -> None:
        self._need_lines()
        line = self.diff.outline.line_at(self.diff.cursor)
        self._do(lambda review: review.comment(*line))

    action_diff_view_details = action_diff_comment

    def action_diff_send(self) -> None:
        self._do(Review.send_comments)

    def action_diff_revert(self) -> None:
        self._need_lines()
        spot, sheet = self.diff.outline.spots[self.diff.cursor], self._review.sheet
        assert sheet
        if spot.hunk < 0 and len(sheet.files[spot.file].hunks) > 1:
            self.flash("Go to the hunk that you want to revert.")
        else:
            self._do(lambda review: review.revert(sheet, spot.file, max(spot.hunk, 0)))

    def action_diff_undo_revert(self) -> None:
        self._do(Review.undo_revert)

    def action_diff_check(self) -> None:
        self._do(Review.check)

    def action_diff_check_output(self) -> None:
        self._do(Review.show_check)

    def action_diff_land(self) -> None:
        self._do(Review.land)
