"""Cutting streamed Markdown into pieces that render alone, so that only the last is ever redone.

A cut depends only on text that has arrived, so any chunking of a text gives the same pieces.
"""

import re
from typing import NamedTuple

_FENCE = re.compile(r"( *(?:[-*+] +|\d+[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})")
_LIST_ITEM = re.compile(r" *(?:[-*+]|[0-9]{1,9}[.)]) ")
_MARGIN = re.compile(r"[ >]*")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *\|[ :|-]*")
# From best to worst: before a sentence, before a word that is no markup, and after any space.
_BREAKS = [re.compile(end) for end in (r".+[.!?] (?=[A-Z])", r".+ (?=[^\W\d_])", r".+\S ")]
_LONG = 24
_TOO_LONG = 120
_WIDEST = 4_000


class Piece(NamedTuple):
    source: str
    is_joined: bool = False
    """It continues the block before it, so no blank line goes between."""
    depth: int = 0
    """How many list items it opens again, whose markers have already been shown."""
    continues: bool = False
    """It starts in the middle of a line."""
    numbers: tuple[int, ...] = ()
    """Of the items that it starts in, outermost first. A list may give them all as `1.`."""


class Splitter:
    def __init__(self) -> None:
        self._done: list[Piece] = []
        self._open = Piece("")
        self._lines: list[str] = []
        self._consumed = 0
        self._fence: re.Match[str] | None = None
        self._table_head: list[str] = []
        self._items: list[str] = []
        """The indented markers of the list items that are open, outermost first."""
        self._numbers: list[int] = []
        self._margin: str | None = None
        """What goes before the rest of a line that has been cut."""

    def split(self, text: str) -> list[Piece]:
        """`text` must start with whatever was given last time."""
        while True:
            start = self._consumed
            limit = len(text) if self._table_head else start + _WIDEST
            if (end := text.find("\n", start, limit + 1)) >= 0:
                self._add(text[start:end].removesuffix("\r"))
                self._consumed = end + 1
            elif limit < len(text):
                self._consumed += self._cut_line(text[start:limit])
            else:
                return [*self._done, self._ending_with((self._margin or "") + text[start:])]

    def _add(self, line: str) -> None:
        if self._margin is not None:
            line, self._margin = self._margin + line, None
        elif self._fence:
            self._before_code(line, self._fence)
        elif line.strip():
            self._before_prose(line.expandtabs(4))
            self._fence = _FENCE.match(line)
        else:
            self._table_head = []
        self._lines.append(line)

    def _before_prose(self, line: str) -> None:
        indent, last = len(line) - len(line.lstrip(" ")), self._lines[-1] if self._lines else ""
        was_open = self._items
        self._items = [marker for marker in was_open if len(marker) <= indent]
        item = None if self._is_code(indent) else _LIST_ITEM.match(line)
        self._count(item[0] if item and not self._table_head else "", was_open)
        if self._table_head:
            if len(self._lines) >= _TOO_LONG:
                self._cut(self._table_head)
        elif "|" in last and _TABLE_RULE.fullmatch(line, indent):
            self._table_head = [last, line]
        elif item:
            # A list is kept whole while it is short, since its items share numbering and spacing.
            if len(self._lines) >= (2 * _LONG if indent else _LONG) or self._is_too_long:
                self._cut([], is_joined=bool(last.strip()))
            self._items.append(item[0])
        elif self._is_too_long or (self._lines and not (indent or last.strip())):
            self._cut([], is_joined=bool(last.strip()))

    def _count(self, marker: str, was_open: list[str]) -> None:
        depth = len(self._items)
        ended, self._numbers = self._numbers[depth:], self._numbers[:depth]
        if marker:
            is_next = ended and was_open[depth][-2] == marker[-2]
            self._numbers.append(ended[0] + 1 if is_next else int(marker[:-2].strip() or 0))

    def _before_code(self, line: str, fence: re.Match[str]) -> None:
        indent, marks = len(fence[1]), fence[2]
        if re.fullmatch(rf" {{0,{indent + 3}}}{marks}{marks[0]}*\s*", line):
            self._fence = None
        elif not self._is_code(indent) and line.startswith(" " * indent):
            # A top-level line after a blank one is unlikely to be inside a string or a comment.
            is_seam = not self._lines[-1].strip() and line[indent : indent + 1].strip()
            if (is_seam and len(self._lines) >= _LONG) or self._is_too_long:
                self._cut_code(fence)

    def _cut_line(self, start: str) -> int:
        """Take in some of the start of an enormous line, and say how much."""
        margin, ending = self._margin, ""
        if margin is None:
            lead = _LIST_ITEM.match(start) or _MARGIN.match(start)
            margin = re.sub("[^>]", " ", lead[0]) if lead else ""
        if not (self._fence or self._is_code(len(margin))):
            found = (each.match(start, len(start) // 2) for each in _BREAKS)
            if gap := next(filter(None, found), None):
                # A plain space at the end would be dropped, and copying would join two words.
                start, ending = start[: gap.end() - 1], "&#32;"
        self._add(start + ending)
        if self._fence:
            self._cut_code(self._fence)
            margin = " " * len(self._fence[1])
        else:
            self._cut([], is_joined=True)
        self._open, self._margin = self._open._replace(continues=True), margin
        return len(start) + bool(ending)

    def _is_code(self, indent: int) -> bool:
        return indent >= len(self._items[-1] if self._items else "") + 4

    @property
    def _is_too_long(self) -> bool:
        return len(self._lines) >= _TOO_LONG or sum(map(len, self._lines)) >= 2 * _WIDEST

    def _cut_code(self, fence: re.Match[str]) -> None:
        margin = " " * len(fence[1])
        self._lines.append(margin + fence[2])
        self._cut([margin + fence.string[len(margin) :]], is_joined=True)

    def _cut(self, reopening: list[str], *, is_joined: bool = False) -> None:
        self._done.append(self._ending_with())
        self._open = Piece("", is_joined, len(self._items), numbers=tuple(self._numbers))
        self._lines = [*self._items, *reopening]

    def _ending_with(self, *partial: str) -> Piece:
        return self._open._replace(source="\n".join([*self._lines, *partial]))
