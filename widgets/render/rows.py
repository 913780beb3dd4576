"""A row of styled text, and wrapping text into rows."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from roost.app.protocol.text import printable

_WORD = re.compile(r"\S+\s*|\s+")
_CODE_BREAKS = re.compile(r".*\s"), re.compile(r".*[,.;:/=(\[{]")
# Rare spaces stand for a tab's first cell and its others, so that copying can give the tab back.
_TAB, _TAB_REST = "\u2004", "\u2005"
AS_DRAWN = str.maketrans(_TAB + _TAB_REST, "  ")
AS_COPIED = str.maketrans(_TAB, "\t", _TAB_REST)


class Row(NamedTuple):
    segments: list[Segment]
    margin: int = 0
    """How many cells at its start are decoration, which copying leaves out."""
    continues: bool = False
    """It is the wrapped rest of the row above, so copying joins the two."""
    fill: str | None = None
    """The colour of the rest of the row."""


BLANK = Row([])


@cache
def style(colour: str | None = None, on: str | None = None, attributes: str = "") -> Style:
    """`attributes` are words such as `bold`, and may end with `link URL`."""
    attributes, _, link = attributes.partition("link ")
    flags = dict.fromkeys(attributes.split(), True)
    # A link goes to the terminal inside an escape sequence, which a control character would end.
    url = link if link and link.isprintable() else None
    return Style(color=colour, bgcolor=on, link=url, **flags)  # type: ignore[arg-type]


def clean(text: str) -> str:
    """All text from outside passes through here on its way to the screen."""
    return printable(text).translate(AS_DRAWN).replace("\t", _TAB + _TAB_REST * 3)


def width_of(segments: Iterable[Segment]) -> int:
    return sum(segment.cell_length for segment in segments)


def wrap(segments: Iterable[Segment], width: int, *, is_code: bool = False) -> list[Row]:
    rows = []
    for line in split_lines(segments):
        text = "".join(segment.text for segment in line)
        if cell_len(text) <= width:
            rows.append(Row(line))
            continue
        cuts = _code_cuts(text, max(width, 2)) if is_code else _word_cuts(text, width)
        rows += (Row(part, continues=index > 0) for index, part in enumerate(divide(line, cuts)))
    return rows


def split_lines(segments: Iterable[Segment]) -> list[list[Segment]]:
    lines: list[list[Segment]] = [[]]
    for text, text_style, _ in segments:
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if part:
                lines[-1].append(Segment(part, text_style))
    return lines


def divide(segments: list[Segment], cuts: Iterable[int]) -> Iterator[list[Segment]]:
    """The segments up to each cut, which is counted in characters."""
    rest, position = segments[::-1], 0
    for cut in cuts:
        part = []
        while rest and position < cut:
            text, text_style, _ = rest.pop()
            if len(text) > (room := cut - position):
                rest.append(Segment(text[room:], text_style))
            part.append(Segment(text[:room], text_style))
            position += len(part[-1].text)
        yield part


def _word_cuts(text: str, width: int) -> Iterator[int]:
    used = 0
    for word in _WORD.finditer(text):
        start, visible = word.start(), word[0].rstrip()
        if used and used + cell_len(visible) > width:
            yield start
            used = 0
        if cell_len(visible) > width:
            for chunk in chop_cells(visible, max(width, 2))[:-1]:
                yield (start := start + len(chunk))
        used += cell_len(text[start : word.end()])
    yield len(text)


def _code_cuts(text: str, width: int) -> Iterator[int]:
    """Spaces count in code, so none may hang over the edge. No row is left under half full."""
    start = 0
    while start < len(text):
        fits = chop_cells(text[start : start + 2 * width], width)[0]
        half, end = start + len(fits) // 2, start + len(fits)
        breaks = (each.match(text, half, end) for each in _CODE_BREAKS if end < len(text))
        yield (start := next((found.end() for found in breaks if found), end))


def indent(
    rows: list[Row], first: Segment, rest: Segment | None = None, *, is_text: bool = False
) -> list[Row]:
    """Put `first` before the first row, and `rest` before others. If `is_text`, it is copied."""
    size = first.cell_length
    rest = rest or Segment(" " * size)
    return [
        row._replace(
            segments=[rest if index else first, *row.segments],
            margin=0 if is_text and not (row.continues or row.margin) else row.margin + size,
        )
        for index, row in enumerate(rows)
    ]


def tint(rows: list[Row], colour: str) -> list[Row]:
    """Lay the rows on a band of colour that runs to the right edge."""
    band = style(on=colour)
    return [
        row._replace(segments=[*Segment.apply_style(row.segments, band)], fill=colour)
        for row in rows
    ]


def truncate(segments: list[Segment], width: int) -> list[Segment]:
    if width_of(segments) <= width:
        return segments
    return [
        *Segment.adjust_line_length(segments, max(width - 1, 0)),
        Segment("…", segments[-1].style),
    ]


def fitted(text: str, width: int) -> str:
    """Padded or cut to exactly this many cells."""
    is_cut = cell_len(text) > width
    return set_cell_size(text, width - is_cut) + "…" * is_cut


def window_around(selected: int, count: int, height: int) -> range:
    """The items of a list to show, with the selected one as near the middle as it can be."""
    first = max(0, min(selected - height // 2, count - height))
    return range(first, min(first + height, count))
