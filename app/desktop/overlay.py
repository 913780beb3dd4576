"""A screen over another, which stays in sight as faint text."""

from typing import Any, Self

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.screen import ModalScreen, ScreenResultType
from textual.strip import Strip
from textual.timer import Timer

from roost.app.desktop.compositor import Compositor
from roost.widgets.canvas import differences
from roost.widgets.theming import palette_of

_SECONDS_BETWEEN_LOOKS = 0.5


class Overlay(ModalScreen[ScreenResultType]):
    """Textual's translucent screen renders and tints all that is behind it for each change."""

    def __init__(self) -> None:
        super().__init__()
        self._compositor = Compositor()
        self._behind: list[str] | None = None
        self._next_look: Timer | None = None

    def refresh(self, *regions: Region, **options: Any) -> Self:
        """Only the screen behind names regions: those in which it has changed."""
        if not regions:
            return super().refresh(**options)
        self._next_look = self._next_look or self.set_timer(_SECONDS_BETWEEN_LOOKS, self.catch_up)
        return self

    def render_line(self, y: int) -> Strip:
        if self._behind is None:
            self._behind = self._text_behind()
        palette = palette_of(self)
        faint = Style(color=palette.muted, bgcolor=palette.background, dim=True)
        text = Segment("".join(self._behind[y : y + 1]), faint)
        return Strip([text]).adjust_cell_length(self.size.width, faint)

    def catch_up(self) -> None:
        before, self._behind, self._next_look = self._behind, self._text_behind(), None
        if rows := differences(before or [], self._behind):
            super().refresh(*(Region(0, y, self.size.width, 1) for y in rows))

    def _text_behind(self) -> list[str]:
        if self not in (screens := self.app.screen_stack):
            return []
        return [row.text for row in screens[screens.index(self) - 1]._compositor.render_strips()]
