from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style

from roost.widgets.render.rows import BLANK, Row, width_of, wrap

Cell = list[Segment]
_GAP = 2
_NARROWEST = 6


def table_rows(
    lines: list[list[Cell]], alignments: list[str], width: int, rule: Style
) -> list[Row]:
    """The first line is the header. Cells wrap rather than lose text."""
    widths = [max(1, *map(width_of, column)) for column in zip(*lines, strict=True)]
    room = width - _GAP * (len(widths) - 1)
    if sum(min(size, _NARROWEST) for size in widths) > room:
        return _as_list(lines, width)
    limit = room
    while sum(min(size, limit) for size in widths) > room:
        limit -= 1
    widths = [min(size, limit) for size in widths]
    gap, rows = Segment(" " * _GAP), []
    for line in lines:
        wrapped = [wrap(cell, size) for cell, size in zip(line, widths, strict=True)]
        for parts in zip_longest(*wrapped, fillvalue=BLANK):
            cells = map(_align, parts, widths, alignments)
            rows.append(Row([segment for cell in cells for segment in (*cell, gap)][:-1]))
        if line is lines[0]:
            rows.append(Row([Segment(gap.text.join("─" * size for size in widths), rule)]))
    return rows


def _align(part: Row, width: int, alignment: str) -> Cell:
    spare = max(width - width_of(part.segments), 0)
    before = {"right": spare, "center": spare // 2}.get(alignment, 0)
    return Segment.adjust_line_length([Segment(" " * before), *part.segments], width)


def _as_list(lines: list[list[Cell]], width: int) -> list[Row]:
    """For more columns than the screen can hold."""
    header, *body = lines
    rows: list[Row] = []
    for line in body or [[[] for _ in header]]:
        if rows:
            rows.append(BLANK)
        for name, cell in zip(header, line, strict=True):
            rows += wrap([*name, Segment(": "), *cell], width)
    return rows
