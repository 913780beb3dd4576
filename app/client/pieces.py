"""Cutting streamed Markdown into pieces that render alone, so that only the last is ever redone.

Cuts depend on whole lines only, so any chunking of a text gives the same pieces.
"""

import re
from typing import NamedTuple

_FENCE = re.compile(r"( *(?:[-*+] +|\d+[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})")
_LIST_ITEM = re.compile(r"[-*+] |\d+[.)] ")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *\|[ :|-]*")
_LONG = 24
_TOO_LONG = 120


class Piece(NamedTuple):
    source: str
    is_joined: bool = False
    """It continues the block before it, so no blank line goes between."""


class Splitter:
    def __init__(self) -> None:
        self._done: list[Piece] = []
        self._lines: list[str] = []
        self._is_joined = False
        self._consumed = 0
        self._fence: re.Match[str] | None = None
        self._table_head: list[str] = []

    def split(self, text: str) -> list[Piece]:
        """`text` must start with whatever was given last time."""
        *whole, partial = text[self._consumed :].split("\n")
        self._consumed = len(text) - len(partial)
        for line in whole:
            self._add(line.removesuffix("\r"))
        return [*self._done, Piece("\n".join([*self._lines, partial]), self._is_joined)]

    def _add(self, line: str) -> None:
        if self._fence:
            self._add_code(line, self._fence)
            return
        is_after_blank = bool(self._lines) and not self._lines[-1].strip()
        if not line.strip():
            self._table_head = []
        elif self._table_head:
            if len(self._lines) >= _TOO_LONG:
                self._cut(self._table_head)
        elif _TABLE_RULE.fullmatch(line) and self._lines and "|" in self._lines[-1]:
            self._table_head = [self._lines[-1], line]
        elif _LIST_ITEM.match(line):
            # A list is kept whole while it is short, since its items share numbering and spacing.
            if len(self._lines) >= _LONG:
                self._cut([], is_joined=not is_after_blank)
        elif not line[0].isspace() and (is_after_blank or len(self._lines) >= _TOO_LONG):
            self._cut([], is_joined=not is_after_blank)
        self._lines.append(line)
        self._fence = _FENCE.match(line)

    def _add_code(self, line: str, fence: re.Match[str]) -> None:
        indent, marks = len(fence[1]), fence[2]
        if re.fullmatch(rf" {{0,{indent + 3}}}{marks}{marks[0]}*\s*", line):
            self._fence = None
        elif not fence[1]:
            # A top-level line after a blank one is unlikely to be inside a string or a comment.
            is_seam = len(self._lines) >= _LONG and not self._lines[-1].strip() and line[:1].strip()
            if is_seam or len(self._lines) >= _TOO_LONG:
                self._lines.append(marks)
                self._cut([fence.string], is_joined=True)
        self._lines.append(line)

    def _cut(self, reopening: list[str], *, is_joined: bool = False) -> None:
        self._done.append(Piece("\n".join(self._lines), self._is_joined))
        self._lines, self._is_joined = list(reopening), is_joined
