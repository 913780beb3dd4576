"""A window on a document of any length. Work is done only for what is in or near the window.

There are no heights to add up: a place is a section, one of its parts and one of that part's rows.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

from rich.segment import Segment
from textual.strip import Strip

from roost.themes.palettes import Palette
from roost.widgets.render.parts import Part
from roost.widgets.render.rows import AS_DRAWN, Row, style


class Document(Protocol):
    @property
    def sections(self) -> range: ...

    def parts(self, section: int) -> Sequence[Part]: ...


class ShortDocument:
    """A document of one section, which is replaced whole."""

    sections = range(1)

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.content = list(parts)

    def parts(self, section: int) -> Sequence[Part]:
        return self.content


class Place(NamedTuple):
    section: int
    part: int = 0
    row: int = 0


@dataclass(eq=False)
class Drawn:
    row: Row
    width: int
    inset: int
    palette: Palette

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.row.segments).translate(AS_DRAWN)

    @cached_property
    def strip(self) -> Strip:
        """Neighbours that look alike are joined, as each segment sends its colours anew."""
        base = style(self.palette.text, self.palette.background)
        filled = Segment.adjust_line_length(self.row.segments, self.width, style(on=self.row.fill))
        texts, looks = ([" " * self.inset], [base]) if self.inset else ([], [])
        for text, own, _ in filled:
            look = base + own
            if looks and look is looks[-1]:
                texts[-1] += text
            else:
                texts.append(text)
                looks.append(look)
        drawn = (text if text.isascii() else text.translate(AS_DRAWN) for text in texts)
        return Strip(map(Segment, drawn, looks), self.width + self.inset)


# Two tall panes' worth. A drawn part takes some 20 kB.
@lru_cache(maxsize=120)
def _draw(part: Part, width: int, inset: int, palette: Palette) -> list[Drawn]:
    return [Drawn(row, width, inset, palette) for row in part.rows(max(width, 10), palette)]


class Viewport:
    def __init__(self, document: Document, palette: Palette, inset: int) -> None:
        self.document = document
        self.palette = palette
        self.inset = inset
        self.width = self.height = 0
        self.top: Place | None = None
        """None while the view follows the end."""

    @property
    def start(self) -> Place:
        return Place(self.document.sections.start)

    def visible(self) -> list[tuple[Place, Drawn]]:
        if self.top is not None:
            rows = list(islice(self.forwards(self.top), self.height))
            if len(rows) == self.height:
                return rows
        return list(islice(self.backwards(None), self.height))[::-1]

    def count_rows(self, most: int) -> int:
        return sum(1 for _ in islice(self.forwards(self.start), most))

    def has_more(self, direction: int) -> bool:
        if not (rows := self.visible()):
            return False
        beyond = (
            islice(self.forwards(rows[-1][0]), 1, None)
            if direction > 0
            else self.backwards(rows[0][0])
        )
        return next(beyond, None) is not None

    def scroll(self, distance: int) -> None:
        """Reaching the end starts following it again."""
        if not (rows := self.visible()):
            return
        top = rows[0][0]
        passed = (
            islice(self.forwards(top), distance + 1)
            if distance > 0
            else islice(self.backwards(top), -distance)
        )
        self.top = next((place for place, _ in reversed(list(passed))), top)
        if not self.has_more(1):
            self.top = None

    def forwards(self, start: Place) -> Iterator[tuple[Place, Drawn]]:
        for section in range(
            max(start.section, self.document.sections.start), self.document.sections.stop
        ):
            parts = self.document.parts(section)
            for part in range(start.part if section == start.section else 0, len(parts)):
                for row, drawn in enumerate(self._rows(parts[part])):
                    if (place := Place(section, part, row)) >= start:
                        yield place, drawn

    def backwards(self, before: Place | None) -> Iterator[tuple[Place, Drawn]]:
        sections = self.document.sections
        before = min(before or Place(sections.stop), Place(sections.stop))
        for section in reversed(range(sections.start, min(before.section + 1, sections.stop))):
            parts = self.document.parts(section)
            last = min(before.part + 1, len(parts)) if section == before.section else len(parts)
            for part in reversed(range(last)):
                rows = self._rows(parts[part])
                for row in reversed(range(len(rows))):
                    if (place := Place(section, part, row)) < before:
                        yield place, rows[row]

    def progress(self, place: Place) -> float:
        """Roughly how far through the document a place is, from 0 to 1."""
        sections, parts = self.document.sections, self.document.parts(place.section)
        within = (place.part + place.row / len(self._rows(parts[place.part]))) / len(parts)
        return (place.section - sections.start + within) / len(sections)

    def _rows(self, part: Part) -> list[Drawn]:
        return _draw(part, self.width - self.inset, self.inset, self.palette)
