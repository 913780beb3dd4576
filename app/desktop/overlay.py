"""A screen over another, which stays in sight as faint text."""

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.screen import ModalScreen, ScreenResultType
from textual.strip import Strip

from roost.app.desktop.compositor import Compositor, text_of_row
from roost.widgets.theming import palette_of


class Overlay(ModalScreen[ScreenResultType]):
    """Textual would render and tint the whole of the screen behind for each change to it."""

    def __init__(self) -> None:
        super().__init__()
        self._compositor = Compositor()
        # Only behind a translucent screen does Textual keep another up to date.
        self.styles.background = Color(0, 0, 0, 0)

    def render_line(self, y: int) -> Strip:
        screens, palette = self.app.screen_stack, palette_of(self)
        text = text_of_row(screens[screens.index(self) - 1], y) if self in screens else ""
        faint = Style(color=palette.muted, bgcolor=palette.background, dim=True)
        return Strip([Segment(text, faint)]).adjust_cell_length(self.size.width, faint)
