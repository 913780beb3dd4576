import re

from rich.segment import Segment
from textual import events
from textual.strip import Strip

from roost.widgets.canvas import Canvas
from roost.widgets.render.parts import Span, styled
from roost.widgets.render.rows import style, truncate, width_of
from roost.widgets.theming import palette_of


class LineWidget(Canvas):
    """One row with text at each end. Changing it never causes a layout pass."""

    _content: tuple[tuple[Span, ...], tuple[Span, ...]] = ((), ())

    def show(self, left: tuple[Span, ...], right: tuple[Span, ...] = ()) -> None:
        if (left, right) != self._content:
            self._content = left, right
            self.repaint([0])

    def redraw(self) -> None:
        """The theme or the keys have changed."""
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.strip_of(*self._content)

    def on_click(self, event: events.Click) -> None:
        if (event.ctrl or event.meta) and re.match(r"https?://", url := event.style.link or ""):
            self.app.open_url(url)

    def strip_of(self, start: tuple[Span, ...], end: tuple[Span, ...]) -> Strip:
        palette, width = palette_of(self), self.size.width
        right = truncate(styled(end, palette), width * 2 // 3)
        left = truncate(styled(start, palette), width - width_of(right) - bool(right))
        segments = [*left, Segment(" " * (width - width_of(left) - width_of(right))), *right]
        return Strip(Segment.apply_style(segments, style(palette.text, palette.background)))
