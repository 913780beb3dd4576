"""A diff with a cursor. Its length costs nothing, since only the spots on screen are drawn."""

from collections.abc import Sequence
from itertools import islice

from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from roost.app.client.changes.outline import Outline
from roost.app.protocol.topics.landing import FileDiff
from roost.app.protocol.topics.review import Comment
from roost.widgets.changes.painter import Painter, filled
from roost.widgets.render.parts import Text
from roost.widgets.render.rows import AS_DRAWN, BLANK, Row, style
from roost.widgets.theming import palette_of, preferences_of
from roost.widgets.wheel import Wheel

_SPLITS_FROM = 140
_ROWS_AROUND_CURSOR = 3


class DiffView(Widget):
    ALLOW_SELECT = False

    class Moved(Message):
        pass

    def __init__(self, *, has_cursor: bool = True) -> None:
        super().__init__()
        self.outline = Outline((), is_split=False)
        self.cursor = 0
        self.top = 0
        self.wants_split: bool | None = None
        """Until the user chooses, it is split when both sides fit."""
        self._has_cursor = has_cursor
        self._comments: Sequence[Comment] = ()
        self._message = ""
        self._painter: tuple[object, Painter] | None = None
        self._shown: list[tuple[int, bool, Row]] = []
        self._wheel = Wheel()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.refresh())

    def on_unmount(self) -> None:
        self.app.theme_changed_signal.unsubscribe(self)

    def show(
        self, files: Sequence[FileDiff], comments: Sequence[Comment] = (), *, if_empty: str = ""
    ) -> None:
        """The cursor stays on its line, if that is still there."""
        self._comments, self._message = comments, if_empty
        is_split = self.size.width >= _SPLITS_FROM if self.wants_split is None else self.wants_split
        old = self.outline
        if files != old.files or is_split != old.is_split:
            self.outline = new = Outline(files, is_split=is_split)
            place = new.nearest(*old.anchor(self.cursor)) if old.spots else None
            if place is None:
                place = new.changes[0] if new.changes and self._has_cursor else 0
                self.top = 0
            else:
                self.top = max(place - (self.cursor - self.top), 0)
            self.move_to(place)
        self.refresh()

    def split(self, is_split: bool | None) -> None:
        self.wants_split = is_split
        self.show(self.outline.files, self._comments, if_empty=self._message)

    def on_resize(self) -> None:
        self.split(self.wants_split)
        self.move_to(self.cursor)

    def move_to(self, place: int, *, rows_above: int | None = None) -> None:
        """With `rows_above`, the place is brought to that far below the top."""
        if not self.outline.spots:
            self.cursor = self.top = 0
            return
        self.cursor = cursor = self._within(place)
        if self.size.height:
            around = _ROWS_AROUND_CURSOR if self._has_cursor else 0
            top = min(self.top, cursor - around) if rows_above is None else cursor - rows_above
            self.top = min(max(top, self._top_to_end_at(self._within(cursor + around))), cursor)
            self.top = min(self.top, self._last_top)
        self.refresh()
        self.post_message(self.Moved().set_sender(self))

    def scroll_spots(self, count: int) -> None:
        if self.outline.spots:
            before, self.top = self.top, max(0, min(self.top + count, self._last_top))
            moved = self.top - before
            if self._has_cursor:
                self.move_to(self.cursor + (moved or count))
            else:
                self.cursor = self.top
                self.refresh()

    def page(self, direction: int) -> None:
        shown = self._shown[-1][0] - self.top if self._shown else 0
        self.scroll_spots(direction * max(shown - 1, 1))

    def _within(self, place: int) -> int:
        return max(0, min(place, len(self.outline.spots) - 1))

    @property
    def _last_top(self) -> int:
        last = len(self.outline.spots) - 1
        # Far from the end, spare the highlighting of lines that nobody is looking at.
        return last if self.top < last - self.size.height else self._top_to_end_at(last)

    def _top_to_end_at(self, place: int) -> int:
        painter, room = self._current_painter(), self.size.height
        for top in range(place, -1, -1):
            if (room := room - sum(map(len, painter.rows(top)))) < 0:
                return min(top + 1, place)
        return 0

    def _current_painter(self) -> Painter:
        facts = self.outline, self._comments, max(self.size.width - 2, 20), palette_of(self)
        if not self._painter or self._painter[0] != facts:
            self._painter = facts, Painter(*facts)
        return self._painter[1]

    def render_lines(self, crop: Region) -> list[Strip]:
        painter = self._current_painter()
        rows = (
            (place, part == 1, row)
            for place in range(self.top, len(self.outline.spots))
            for part, rows in enumerate(painter.rows(place))
            for row in rows
        )
        self._shown = list(islice(rows, self.size.height))
        if not self.outline.spots:
            message = Text((self._message, "muted")).rows(self.size.width - 2, palette_of(self))
            self._shown = [(0, False, row) for row in (BLANK, *message)]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        palette = palette_of(self)
        place, is_own, row = self._shown[y] if y < len(self._shown) else (0, False, BLANK)
        is_cursor = self._has_cursor and is_own and place == self.cursor
        drawn = filled(row, max(self.size.width - 2, 0), palette)
        segments = [
            Segment("▌" if is_cursor else " ", style(palette.accent)),
            *(Segment(text.translate(AS_DRAWN), look) for text, look, _ in drawn),
            Segment("▐" if y in self._thumb else " ", style(palette.border)),
        ]
        return Strip(Segment.apply_style(segments, style(palette.text, palette.background)))

    @property
    def _thumb(self) -> range:
        count, height = len(self.outline.spots), self.size.height
        if not (count and self._shown) or (not self.top and self._shown[-1][0] == count - 1):
            return range(0)
        start = min(self.top * height // count, height - 1)
        return range(start, max((self._shown[-1][0] + 1) * height // count, start + 1))

    def on_click(self, event: events.Click) -> None:
        if self._has_cursor and event.y < len(self._shown):
            self.move_to(self._shown[event.y][0])

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_spots(self._wheel.rows(-1, event.time, preferences_of(self).settings))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_spots(self._wheel.rows(1, event.time, preferences_of(self).settings))
