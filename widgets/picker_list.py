"""A picker's rows. Only those on screen are drawn, so its length costs nothing."""

import re

from rich.segment import Segment
from textual import events
from textual.geometry import Offset
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from roost.app.client.picker import Picker
from roost.app.protocol.text import revealed
from roost.widgets.query_keys import edited, edits_query
from roost.widgets.render.parts import Span, styled
from roost.widgets.render.rows import style, truncate, width_of
from roost.widgets.theming import palette_of

_LONGEST_LABEL = 400
_TERM_WIDTH = 20


class PickerList(Widget, can_focus=True):
    ALLOW_SELECT = False

    class Activated(Message):
        pass

    def __init__(self, picker: Picker) -> None:
        super().__init__()
        self._picker = picker
        self._first = 0
        self.is_filtering = picker.always_filters

    def render_line(self, y: int) -> Strip:
        picker, palette, (width, height) = self._picker, palette_of(self), self.size
        last_first = min(picker.index, max(len(picker.items) - height, 0))
        self._first = min(max(self._first, picker.index - height + 1), last_first)
        left, right = self._spans(self._first + y)
        detail = truncate(styled(right, palette), max(width // 3, width - _length(left) - 2))
        label = truncate(styled(left, palette), width - width_of(detail) - (2 if right else 0))
        row = [*label, Segment(" " * (width - width_of(label) - width_of(detail))), *detail]
        return Strip(Segment.apply_style(row, style(palette.text, palette.background)))

    @property
    def highlighted(self) -> Offset:
        return self.content_region.offset + Offset(0, self._picker.index - self._first)

    def _spans(self, index: int) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
        picker = self._picker
        if index >= len(picker.items):
            empty = "Nothing matches." if picker.tab.items else picker.tab.empty
            return ((f"  {empty}", "muted"),) if index == 0 else (), ()
        item, is_selected = picker.items[index], index == picker.index
        look = "accent bold" if is_selected else "text"
        words = "|".join(map(re.escape, picker.query.split()))
        label = _one_line(item.label)
        pieces = re.split(f"({words})", label, flags=re.IGNORECASE) if words else [label]
        left = (
            ("❯ " if is_selected else "  ", look),
            (f"{item.term:<{_TERM_WIDTH - 1}} " if item.term else "", "accent"),
            (f"[{item.mark}] " if item.mark else "", "warning"),
            *((piece, f"{look} underline" if n % 2 else look) for n, piece in enumerate(pieces)),
        )
        return left, ((_one_line(item.detail), "muted"),) if item.detail else ()

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return self.is_filtering and edits_query(key, character)

    def on_key(self, event: events.Key) -> None:
        if self.check_consume_key(event.key, event.character):
            self._picker.filter(edited(self._picker.query, event))

    def on_paste(self, event: events.Paste) -> None:
        if self.is_filtering:
            self._picker.filter(self._picker.query + " ".join(event.text.split()))

    def on_click(self, event: events.Click) -> None:
        if (index := self._first + event.y) < len(self._picker.items):
            self._picker.select(index)
            if event.chain > 1:
                self.post_message(self.Activated())

    def on_mouse_scroll_down(self) -> None:
        self._picker.select(self._picker.index + 1)

    def on_mouse_scroll_up(self) -> None:
        self._picker.select(self._picker.index - 1)


def _one_line(text: str) -> str:
    return revealed(" ".join(text[:_LONGEST_LABEL].split()))


def _length(spans: tuple[Span, ...]) -> int:
    return width_of(Segment(text) for text, _ in spans)
