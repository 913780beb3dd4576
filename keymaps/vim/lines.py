"""Lines and screen columns in a text whose positions are offsets."""

import re
from typing import NamedTuple

from rich.cells import cell_len

from roost.keymaps.buffer import after, before, line_end, line_start

_INDENT = re.compile(r"[ \t]*")


class Span(NamedTuple):
    start: int
    end: int
    is_lines: bool = False
    """Then it runs from somewhere in its first line to somewhere in its last."""

    def whole_lines(self, text: str) -> tuple[int, int]:
        return line_start(text, self.start), line_end(text, self.end)


def is_line_end(text: str, at: int) -> bool:
    return text[at : at + 1] in ("", "\n")


def is_empty_line(text: str, at: int) -> bool:
    return is_line_end(text, at) and at == line_start(text, at)


def on_character(text: str, at: int) -> int:
    """Outside insert mode the cursor cannot rest after a line's last character."""
    at = min(at, len(text))
    return before(text, at) if is_line_end(text, at) and not is_empty_line(text, at) else at


def skip_blanks(text: str, at: int) -> int:
    blanks = _INDENT.match(text, at)
    return blanks.end() if blanks else at


def indent_end(text: str, at: int) -> int:
    return skip_blanks(text, line_start(text, at))


def first_non_blank(text: str, at: int) -> int:
    return on_character(text, indent_end(text, at))


def lines_away(text: str, at: int, count: int) -> int | None:
    """The start of the line `count` below, or as near as there is. None if it cannot move."""
    start = origin = line_start(text, at)
    for _ in range(abs(count)):
        if count < 0:
            start = line_start(text, max(start - 1, 0))
        elif (end := line_end(text, start)) < len(text):
            start = end + 1
    return None if count and start == origin else start


def column_of(text: str, at: int) -> int:
    return cell_len(text[line_start(text, at) : at].replace("\t", "    "))


def at_column(text: str, start: int, column: float) -> int:
    """In the line that begins at `start`. Its end, if it is shorter."""
    at = start
    while not is_line_end(text, at):
        following = after(text, at)
        if (column := column - cell_len(text[at:following].replace("\t", "    "))) < 0:
            break
        at = following
    return at


def exclusive(text: str, start: int, end: int) -> Span:
    """A span that would stop at the start of a later line stops at the end of the one before."""
    if start < end and text[end - 1] == "\n":
        return Span(start, end - 1, is_lines=start <= indent_end(text, start))
    return Span(start, end)
