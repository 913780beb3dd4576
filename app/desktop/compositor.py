"""Painting part of the screen. For any change, Textual renders every widget and cuts it up."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from textual import _compositor
from textual._context import visible_screen_stack
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

# Emoji made of several characters, such as ⚠️. Terminals disagree about how wide those are.
_JOINERS = "\ufe0f\u200d\U0001f3fb-\U0001f3ff"
_JOINER = re.compile(f"[{_JOINERS}]")
_JOINED = re.compile(f"(.(?:\u200d.|[{_JOINERS}\u20e3])+)")


class _Stretch(NamedTuple):
    """Cells in one row of the screen that show one widget."""

    start: int
    end: int
    widget: Widget


class Patch(_compositor.CompositorUpdate):
    def __init__(self) -> None:
        self.strips: list[tuple[int, int, Strip]] = []

    def render_segments(self, console: Console) -> str:
        return "".join(
            f"\x1b[{y + 1};{x + 1}H{piece.render(console)}"
            for start, y, strip in self.strips
            for x, piece in _anchored(start, strip)
        )


class Compositor(_compositor.Compositor):
    _mapped: object = None
    _stretches: list[list[_Stretch]]

    def render_update(
        self,
        full: bool = False,
        screen_stack: list[Screen[Any]] | None = None,
        simplify: bool = False,
    ) -> Any:
        if full:  # For a screenshot, or to lie behind another screen.
            return super().render_update(full, screen_stack, simplify)
        visible_screen_stack.set(screen_stack or [])
        return self._patch()

    def update_widgets(self, widgets: set[Widget]) -> None:
        """For one that is out of sight, Textual would lay the whole screen out again."""
        super().update_widgets(widgets & self.visible_widgets.keys())

    def _patch(self) -> Patch | None:
        spans = list(self._regions_to_spans(self._dirty_regions))
        self._dirty_regions.clear()
        patch, visible, rows = Patch(), self.visible_widgets, self._rows()
        drawn: dict[Widget, tuple[Region, list[Strip]]] = {}
        for y, left, right in spans:
            if 0 <= y < len(rows):
                for start, end, widget in rows[y]:
                    if start >= right or end <= left:
                        continue
                    if widget not in drawn:
                        drawn[widget] = _draw(widget, *visible[widget])
                    (x, top, _, _), strips = drawn[widget]
                    if y - top < len(strips):
                        patch.strips.append((start, y, strips[y - top].crop(start - x, end - x)))
        return patch if spans else None

    def _rows(self) -> list[list[_Stretch]]:
        """Who is in front, where. It holds until the next layout."""
        if self._mapped is not (visible := self.visible_widgets):
            areas = {
                widget: region.intersection(clip) for widget, (region, clip) in visible.items()
            }

            @cache
            def stretches(widgets: tuple[Widget, ...]) -> list[_Stretch]:
                return _in_front({widget: areas[widget] for widget in widgets})

            heights = [(widget, area.line_range) for widget, area in areas.items()]
            self._mapped = visible
            self._stretches = [
                stretches(tuple(widget for widget, rows in heights if y in rows))
                for y in range(self.size.height)
            ]
        return self._stretches


def _anchored(x: int, strip: Strip) -> Iterator[tuple[int, Strip]]:
    """Pieces with their columns, so that what follows an emoji is in place however it is drawn."""
    if not _JOINER.search(strip.text):
        yield x, strip
        return
    for text, style, _ in strip:
        for index, piece in enumerate(_JOINED.split(text)):
            if index % 2:
                yield x, Strip.blank(cell_len(piece), style)
            yield x, Strip([Segment(piece, style)])
            x += cell_len(piece)


def _draw(widget: Widget, region: Region, clip: Region) -> tuple[Region, list[Strip]]:
    area = region.intersection(clip)
    return area, widget.render_lines(area.translate(-region.offset))


def _in_front(areas: dict[Widget, Region]) -> list[_Stretch]:
    """`areas` share a row, and are given from front to back."""
    edges = sorted({edge for area in areas.values() for edge in area.column_span})
    return [
        _Stretch(start, end, widget)
        for start, end in pairwise(edges)
        if (widget := next((w for w, area in areas.items() if area.x <= start < area.right), None))
    ]
