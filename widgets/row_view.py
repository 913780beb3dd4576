"""Drawing a viewport. It is a plain widget of fixed size, because layout passes are what cost."""

import re
from itertools import islice

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from roost.themes.palettes import PALETTES
from roost.widgets.canvas import Canvas, Unscrolled, differences
from roost.widgets.render.rows import style
from roost.widgets.selection import LINE, WORD, Point, Selection, painted
from roost.widgets.theming import PAINTS_BLANKS_ITSELF, palette_of, preferences_of
from roost.widgets.viewport import Document, Drawn, Place, Viewport
from roost.widgets.wheel import Wheel

_LEAST_PAGE_ROWS = 8


def own_strips(widget: Widget, crop: Region) -> list[Strip]:
    """Textual would build a new strip for each row that moved. Ours keep their encoded form."""
    strips = [widget.render_line(y) for y in crop.line_range]
    if widget.app.no_color:
        background = widget.background_colors[1]
        for line_filter in widget.get_line_filters():
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
    return [strip.crop(crop.x, crop.right) for strip in strips]


class ScrollMark(Canvas):
    _thumb = range(0)

    def show(self, thumb: range) -> None:
        if thumb != self._thumb:
            self.repaint({*thumb} ^ {*self._thumb})
            self._thumb = thumb

    def render_line(self, y: int) -> Strip:
        palette = palette_of(self)
        return Strip(
            [Segment("▐" if y in self._thumb else " ", style(palette.border, palette.background))],
            1,
        )


class RowView(Canvas):
    class Scrolled(Message):
        pass

    class Clicked(Message):
        def __init__(self, place: Place) -> None:
            super().__init__()
            self.place = place

    class Selected(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, document: Document, inset: int) -> None:
        super().__init__()
        self.viewport = Viewport(document, PALETTES["dark"], inset)
        self.mark = ScrollMark()
        self.selection: Selection | None = None
        self._shown: list[tuple[Place, Drawn]] = []
        self._is_dragging = False
        self._clicked: Point | None = None
        self._wheel = Wheel()
        self._sought: tuple[str, Place | None] = ("", None)

    @property
    def first_shown(self) -> Place | None:
        return self._shown[0][0] if self._shown else None

    def on_resize(self) -> None:
        self.selection = None
        self.redraw()
        self.post_message(self.Scrolled())

    def redraw(self) -> None:
        """Repaint the rows that have changed."""
        before = self._shown
        self._look()
        self.repaint(differences(before, self._shown))

    def _look(self) -> None:
        viewport = self.viewport
        viewport.palette, (viewport.width, viewport.height) = palette_of(self), self.size
        self._shown = viewport.visible() if viewport.width else []
        self.mark.show(self._thumb())

    def _thumb(self) -> range:
        viewport, height = self.viewport, self.viewport.height
        if (
            viewport.top is None
            or not self._shown
            or not (viewport.has_more(1) or viewport.has_more(-1))
        ):
            return range(0)
        start = min(round(viewport.progress(self._shown[0][0]) * height), height - 1)
        return range(start, max(round(viewport.progress(self._shown[-1][0]) * height), start + 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        viewport = self.viewport
        # No event tells of a new palette, nor of every layout that changes our size.
        is_resized = self.size != (viewport.width, viewport.height)
        if is_resized or viewport.palette is not palette_of(self):
            self._look()
        return own_strips(self, crop)

    def render_line(self, y: int) -> Strip:
        palette = self.viewport.palette
        if y >= len(self._shown):
            return Strip.blank(self.size.width, style(on=palette.background))
        place, drawn = self._shown[y]
        strip = self._with_matches(place, drawn.strip) if self._sought[0] else drawn.strip
        if not self.selection:
            return strip
        look = style(attributes="reverse") if self.app.no_color else style(on=palette.selection)
        return self.selection.paint(place, strip, look)

    def highlight(self, phrase: str, current: Place | None) -> None:
        self._sought = phrase, current
        self.refresh()

    def _with_matches(self, place: Place, strip: Strip) -> Strip:
        (phrase, current), text, palette = self._sought, strip.text, self.viewport.palette
        look = style(palette.muted, None, "reverse")
        if place == current:
            look = style(palette.warning, None, "reverse bold underline")
        for match in re.finditer(re.escape(phrase), text, re.IGNORECASE):
            strip = painted(
                strip, cell_len(text[: match.start()]), cell_len(text[: match.end()]), look
            )
        return strip

    def reveal(self, place: Place, rows_above: int) -> None:
        if all(place != shown for shown, _ in self._shown):
            above = [*islice(self.viewport.backwards(place), rows_above)]
            self.scroll_to_place(above[-1][0] if above else place)

    def scroll_by(self, rows: int) -> None:
        self.viewport.scroll(rows)
        self.scroll_to_place(self.viewport.top)

    def scroll_pages(self, pages: float) -> None:
        # Half of a short view, such as a question's, would be a crawl.
        least = min(_LEAST_PAGE_ROWS, self.size.height - 2)
        rows = max(int(abs(pages) * (self.size.height - 2)), least, 1)
        self.scroll_by(rows if pages > 0 else -rows)

    def scroll_to_place(self, place: Place | None) -> None:
        self.viewport.top = place
        self.redraw()
        # A message stops bubbling at its sender, which would otherwise be whoever called.
        self.post_message(self.Scrolled().set_sender(self))

    def clear_selection(self) -> None:
        if self.selection:
            self.selection = None
            self.refresh()

    def copy_selection(self) -> None:
        if self.selection and (text := self.selection.text(self.viewport)):
            self.post_message(self.Selected(text).set_sender(self))

    def extend_selection(self, columns: int = 0, rows: int = 0) -> None:
        assert self.selection
        (place, x), viewport = self.selection.head, self.viewport
        beside = (
            viewport.backwards(place) if rows < 0 else islice(viewport.forwards(place), rows, None)
        )
        place = next((found for found, _ in beside), place)
        self.selection.head = Point(place, max(0, min(x + columns, self.size.width - 1)))
        self.reveal(place, 0 if rows < 0 else self.size.height - 1)
        self.refresh()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_by(self._wheel.rows(-1, event.time, preferences_of(self).settings))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_by(self._wheel.rows(1, event.time, preferences_of(self).settings))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.clear_selection()
        if event.button == 1 and event.y < len(self._shown):
            self.selection = Selection(self._point(event), self._point(event))
            self._is_dragging = True
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._is_dragging and self.selection:
            if not 0 < event.y < self.size.height - 1:
                self.scroll_by(1 if event.y > 0 else -1)
            self.selection.head = self._point(event)
            self.refresh()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        was_dragging, self._is_dragging = self._is_dragging, False
        self.release_mouse()
        if was_dragging and (selection := self.selection):
            if selection.anchor == selection.head:
                self.selection = None
                self._clicked = selection.anchor
            else:
                self._finish_selecting()

    def on_click(self, event: events.Click) -> None:
        point, self._clicked = self._clicked, None
        if not point:
            return
        if event.ctrl or event.meta:
            word = Selection.around(point, self.viewport, WORD)
            if word and re.match(r"https?://", url := word.text(self.viewport)):
                self.app.open_url(url)
        elif event.chain == 1:
            self.post_message(self.Clicked(point.place))
        else:
            self.selection = Selection.around(
                point, self.viewport, WORD if event.chain == 2 else LINE
            )
            self.refresh()
            self._finish_selecting()

    def _finish_selecting(self) -> None:
        if preferences_of(self).settings.values.copy_on_select:
            self.copy_selection()

    def _point(self, event: events.MouseEvent) -> Point:
        return Point(self._shown[max(min(event.y, len(self._shown) - 1), 0)][0], max(event.x, 0))


class Scroller(Unscrolled):
    """A row view with its scroll mark beside it."""

    BLANK = PAINTS_BLANKS_ITSELF

    def __init__(self, document: Document, inset: int = 0) -> None:
        super().__init__()
        self.view = RowView(document, inset)

    def compose(self) -> ComposeResult:
        yield self.view
        yield self.view.mark
