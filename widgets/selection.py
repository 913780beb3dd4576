"""A stretch of a document picked with the mouse. It stays on its text while the view scrolls."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from roost.widgets.render.rows import AS_COPIED
from roost.widgets.viewport import Place, Viewport

_END_OF_ROW = 1 << 16
WORD = re.compile(r"""[^\s()<>\[\]{}'"`│]*[^\s()<>\[\]{}'"`│.,:;!?]""")
"""A word, a path or a URL, without the punctuation around it."""
LINE = re.compile(r".+")


class Point(NamedTuple):
    place: Place
    x: int


@dataclass
class Selection:
    anchor: Point
    head: Point
    is_deliberate: bool = False
    """Even a single cell counts, where otherwise that is only a click."""

    @classmethod
    def around(cls, point: Point, viewport: Viewport, unit: re.Pattern[str]) -> "Selection | None":
        """The unit under a point, even if it wraps."""
        cells = list(_cells_of_line(point.place, viewport))
        for match in unit.finditer("".join(character for _, character in cells)):
            first, (last, character) = cells[match.start()][0], cells[match.end() - 1]
            last = last._replace(x=last.x + max(cell_len(character), 1) - 1)
            if unit is LINE or first <= point <= last:
                return cls(first, last, is_deliberate=True)
        return None

    def columns(self, place: Place) -> tuple[int, int] | None:
        start, end = sorted((self.anchor, self.head))
        if (start == end and not self.is_deliberate) or not start.place <= place <= end.place:
            return None
        first = start.x if place == start.place else 0
        return first, end.x + 1 if place == end.place else _END_OF_ROW

    def paint(self, place: Place, strip: Strip, highlight: Style) -> Strip:
        if not (columns := self.columns(place)):
            return strip
        return painted(strip, *columns, highlight)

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


def painted(strip: Strip, start: int, end: int, look: Style) -> Strip:
    end = min(end, strip.cell_length)
    picked = Strip(Segment.apply_style(strip.crop(start, end), post_style=look))
    return Strip.join([strip.crop(0, start), picked, strip.crop(end)])


def _cells_of_line(place: Place, viewport: Viewport) -> Iterator[tuple[Point, str]]:
    """Each character of the unwrapped line that a row belongs to, and where it is drawn."""
    rows = viewport.backwards(place._replace(row=place.row + 1))
    start = next((above for above, drawn in rows if not drawn.row.continues), place)
    for here, drawn in viewport.forwards(start):
        if here != start and not drawn.row.continues:
            return
        x = 0
        for character in drawn.text:
            if x >= drawn.row.margin:
                yield Point(here, x + viewport.inset), character
            x += cell_len(character)
