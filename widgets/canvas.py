"""Widgets that spare Textual its slowest work."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from textual.geometry import Region, Size
from textual.widget import Widget


class Unscrolled(Widget):
    """It has no use for Textual's scrollbars, so a new size needs no second layout pass."""

    def _size_updated(
        self, size: Size, virtual_size: Size, container_size: Size, layout: bool = True
    ) -> bool:
        return super()._size_updated(size, virtual_size, container_size, layout=False)


class Canvas(Unscrolled):
    """It draws its own rows."""

    ALLOW_SELECT = False

    def repaint(self, rows: Iterable[int]) -> None:
        """Like `refresh`, whose three messages to reach the screen cost more than the drawing."""
        if not (self.is_attached and (rows := list(rows))):
            return
        screen = self.screen
        if not (shown := screen._compositor.visible_widgets.get(self)):
            self.refresh()
            return
        width = shown[0].width
        self._set_dirty(Region(0, min(rows), width, max(rows) - min(rows) + 1))
        screen._dirty_widgets.add(self)
        screen._update_timer.resume()


def differences(before: Sequence[object], after: Sequence[object]) -> list[int]:
    return [y for y, (old, new) in enumerate(zip_longest(before, after)) if old != new]
