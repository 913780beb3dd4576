"""The scrolling and selection keys, for anything that holds a row view."""

from textual.actions import SkipAction

from roost.widgets.row_view import RowView


class Scrolling:
    def scrolled_view(self, direction: int) -> RowView:
        raise NotImplementedError

    def _scroll(self, pages: float) -> None:
        self.scrolled_view(1 if pages > 0 else -1).scroll_pages(pages)

    def action_scroll_line_up(self) -> None:
        self.scrolled_view(-1).scroll_by(-1)

    def action_scroll_line_down(self) -> None:
        self.scrolled_view(1).scroll_by(1)

    def action_scroll_half_page_up(self) -> None:
        self._scroll(-0.5)

    def action_scroll_half_page_down(self) -> None:
        self._scroll(0.5)

    def action_scroll_full_page_up(self) -> None:
        self._scroll(-1)

    def action_scroll_full_page_down(self) -> None:
        self._scroll(1)

    action_scroll_page_up = action_scroll_half_page_up
    action_scroll_page_down = action_scroll_half_page_down

    def action_scroll_top(self) -> None:
        view = self.scrolled_view(-1)
        view.scroll_to_place(view.viewport.start)

    def action_scroll_bottom(self) -> None:
        self.scrolled_view(1).scroll_to_place(None)

    def _selected(self) -> RowView:
        if not (view := self.scrolled_view(0)).selection:
            raise SkipAction
        return view

    def action_selection_copy(self) -> None:
        self._selected().copy_selection()

    def action_selection_clear(self) -> None:
        self._selected().clear_selection()

    def action_selection_extend_left(self) -> None:
        self._selected().extend_selection(columns=-1)

    def action_selection_extend_right(self) -> None:
        self._selected().extend_selection(columns=1)

    def action_selection_extend_up(self) -> None:
        self._selected().extend_selection(rows=-1)

    def action_selection_extend_down(self) -> None:
        self._selected().extend_selection(rows=1)

    def action_selection_extend_line_start(self) -> None:
        view = self._selected()
        view.extend_selection(columns=-view.size.width)

    def action_selection_extend_line_end(self) -> None:
        view = self._selected()
        view.extend_selection(columns=view.size.width)
