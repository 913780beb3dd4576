"""Wrapping a draft into rows. Only the rows near the cursor are ever worked out."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from roost.app.protocol.text import printable
from roost.keymaps.buffer import after, line_end, line_start

# A longer line is wrapped in stretches of this length, so that a key's cost has a bound.
_STRETCH = 1_000


class Cell(NamedTuple):
    offset: int
    """From the start of its row."""
    drawn: str
    width: int


class Row(NamedTuple):
    start: int
    end: int
    cells: tuple[Cell, ...]
    is_last: bool
    """It ends its line, so the cursor can rest after it."""

    def column_of(self, at: int) -> int:
        return sum(cell.width for cell in self.cells if self.start + cell.offset < at)

    def at_column(self, column: int) -> int:
        for cell in self.cells:
            if (column := column - cell.width) < 0:
                return self.start + cell.offset
        return self.end if self.is_last else self.start + self.cells[-1].offset


class Rows:
    def __init__(
        self, text: str, floor: int, width: int, label: Callable[[str], str | None]
    ) -> None:
        self._text, self._floor, self._width, self._label = text, floor, width, label

    def at(self, at: int) -> Row:
        return next(row for row in self._stretch(at) if at < row.end or row.is_last)

    def next_to(self, row: Row, direction: int) -> Row | None:
        at = row.start - 1 if direction < 0 else row.end + row.is_last
        return self.at(at) if self._floor <= at <= len(self._text) else None

    def around(self, at: int, above: int, height: int) -> list[Row]:
        """Up to `height` rows that hold `at`, with `above` rows over it where that is possible."""
        rows = [self.at(at)]
        for direction, limit in ((-1, min(above + 1, height)), (1, height), (-1, height)):
            while len(rows) < limit and (
                row := self.next_to(rows[0 if direction < 0 else -1], direction)
            ):
                rows.insert(0 if direction < 0 else len(rows), row)
        return rows

    def _stretch(self, at: int) -> Iterator[Row]:
        text = self._text
        first, last = max(line_start(text, at), self._floor), line_end(text, at)
        start = first + max(min(at, last - 1) - first, 0) // _STRETCH * _STRETCH
        end = min(start + _STRETCH, last)
        rows = _wrap(text[start:end], self._width, self._label)
        for index, (offset, length, cells) in enumerate(rows, 1):
            is_last = end == last and index == len(rows)
            yield Row(start + offset, start + offset + length, cells, is_last)


def forget_wrapping() -> None:
    _wrap.cache_clear()


@lru_cache(maxsize=32)
def _wrap(
    line: str, width: int, label: Callable[[str], str | None]
) -> list[tuple[int, int, tuple[Cell, ...]]]:
    """Each row's offset, length and cells. One column stays free for the cursor."""
    rows: list[tuple[int, int, tuple[Cell, ...]]] = []
    start = 0
    while True:
        cells: list[Cell] = []
        at, used, word = start, 0, 0
        while at < len(line):
            end = after(line, at)
            drawn, size = _drawn(label(line[at]) or line[at:end])
            if cells and used + size > width - (drawn != " " or end == len(line)):
                break
            cells.append(Cell(at - start, drawn, size))
            at, used = end, used + size
            if drawn.isspace():
                word = len(cells)
        if at == len(line):
            return [*rows, (start, at - start, tuple(cells))]
        if 0 < word < len(cells):
            at, cells = start + cells[word].offset, cells[:word]
        rows.append((start, at - start, tuple(cells)))
        start = at


@lru_cache(maxsize=4096)
def _drawn(character: str) -> tuple[str, int]:
    drawn = printable(character).replace("\t", "    ")
    return drawn, cell_len(drawn)
