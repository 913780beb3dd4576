"""A stretch of a document picked with the mouse. It stays on its text while the view scrolls."""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from roost.widgets.render.rows import AS_COPIED
from roost.widgets.viewport import Place, Viewport

_END_OF_ROW = 1 << 16


class Point(NamedTuple):
    place: Place
    x: int


@dataclass
class Selection:
    anchor: Point
    head: Point

    def columns(self, place: Place) -> tuple[int, int] | None:
        start, end = sorted((self.anchor, self.head))
        if start == end or not start.place <= place <= end.place:
            return None
        return start.x * (place == start.place), end.x + 1 if place == end.place else _END_OF_ROW

    def paint(self, place: Place, strip: Strip, highlight: Style) -> Strip:
        if not (columns := self.columns(place)):
            return strip
        start, end = columns[0], min(columns[1], strip.cell_length)
        picked = Strip(Segment.apply_style(strip.crop(start, end), post_style=highlight))
        return Strip.join([strip.crop(0, start), picked, strip.crop(end)])

    def text(self, viewport: Viewport) -> str:
        """Without gutters, and with wrapped lines whole again."""
        start, end = sorted((self.anchor, self.head))
        lines: list[str] = []
        for place, drawn in takewhile(
            lambda found: found[0] <= end.place, viewport.forwards(start.place)
        ):
            if columns := self.columns(place):
                first, last = (x - viewport.inset for x in columns)
                text = Strip(drawn.row.segments).crop(max(first, drawn.row.margin), last).text
                lines.append(lines.pop() + text if drawn.row.continues and lines else text)
        return "\n".join(line.rstrip() for line in lines).strip("\n").translate(AS_COPIED)
