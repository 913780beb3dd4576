"""The selection of visual mode."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from roost.keymaps.buffer import Buffer, after, before, line_end, line_start
from roost.keymaps.vim.grammar import Command
from roost.keymaps.vim.lines import Span, at_column, column_of, is_line_end, lines_away
from roost.keymaps.vim.objects import text_object


class Extent(NamedTuple):
    """How much was selected, so that `.` can take as much again."""

    is_lines: bool
    line_breaks: int
    columns: float
    """Within one line its width, and otherwise the last line's."""


@dataclass
class Visual:
    buffer: Buffer
    anchor: int
    is_lines: bool

    @classmethod
    def again(cls, buffer: Buffer, extent: Extent) -> "Visual":
        text, anchor = buffer.text, buffer.cursor
        start = lines_away(text, anchor, extent.line_breaks) or line_start(text, anchor)
        offset = 0 if extent.line_breaks else column_of(text, anchor)
        if extent.line_breaks or not extent.is_lines:
            buffer.cursor = at_column(text, start, offset + extent.columns - 1)
        return cls(buffer, anchor, extent.is_lines)

    @property
    def span(self) -> Span:
        start, last = sorted((self.anchor, self.buffer.cursor))
        if self.is_lines:
            return Span(start, last, is_lines=True)
        return Span(start, after(self.buffer.text, last))

    @property
    def lines(self) -> Span:
        start, last = sorted((self.anchor, self.buffer.cursor))
        return Span(start, last, is_lines=True)

    @property
    def start(self) -> int:
        """Where a command leaves the cursor."""
        buffer = self.buffer
        anchor = line_start(buffer.text, self.anchor) if self.is_lines else self.anchor
        return min(anchor, buffer.cursor)

    def extent(self, *, is_to_line_end: bool) -> Extent:
        text, (start, last, _) = self.buffer.text, self.lines
        breaks = text.count("\n", start, last)
        end = (
            column_of(text, last) + 1
            if is_line_end(text, last)
            else column_of(text, after(text, last))
        )
        columns = end - (0 if breaks else column_of(text, start))
        return Extent(self.is_lines, breaks, math.inf if is_to_line_end else columns)

    def swap_ends(self) -> None:
        self.anchor, self.buffer.cursor = self.buffer.cursor, self.anchor

    def take_object(self, command: Command) -> None:
        """Select it. Asked again, add the next word or go out to the next brackets."""
        buffer, text, old = self.buffer, self.buffer.text, self.span
        is_growing = self.anchor != buffer.cursor
        if is_growing and command.character in "wW":
            span = text_object(text, after(text, buffer.cursor), command)
            span = span and Span(old.start, span.end)
        else:
            span = text_object(text, old.start, command)
            if is_growing and span == old:
                span = text_object(text, old.start, command._replace(given_count=command.times + 1))
        if span and span.start < span.end:
            last = line_end(text, span.end) if span.is_lines else before(text, span.end)
            self.anchor, buffer.cursor, self.is_lines = span.start, last, False
