"""Widgets that spare Textual its slowest work."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest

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
        if not (self.is_attached and (rows := sorted(rows))):
            return
        screen = self.screen
        if not (shown := screen._compositor.visible_widgets.get(self)):
            self.refresh()
            return
        self._set_dirty(*_bands(rows, shown[0].width))
        screen._dirty_widgets.add(self)
        screen._update_timer.resume()


def _bands(rows: list[int], width: int) -> Iterator[Region]:
    for _, neighbours in groupby(enumerate(rows), lambda place: place[1] - place[0]):
        band = [y for _, y in neighbours]
        yield Region(0, band[0], width, len(band))


def differences(before: Sequence[object], after: Sequence[object]) -> list[int]:
    return [y for y, (old, new) in enumerate(zip_longest(before, after)) if old != new]
