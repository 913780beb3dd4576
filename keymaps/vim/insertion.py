"""A spell in insert mode, which a count or `.` can repeat."""

from typing import NamedTuple

from roost.keymaps.buffer import Buffer, after, line_end, line_start, shared_start
from roost.keymaps.vim.edits import repeated
from roost.keymaps.vim.lines import indent_end, is_line_end


class Typed(NamedTuple):
    erased: int = 0
    """How far Backspace went past the starting point."""
    text: str = ""


def go_to_insert(buffer: Buffer, key: str) -> None:
    """Do what `i`, `a`, `I`, `A`, `o` or `O` does before the typing starts."""
    text, at = buffer.text, buffer.cursor
    to = {
        "a": at if is_line_end(text, at) else after(text, at),
        "I": indent_end(text, at),
        "O": line_start(text, at),
        **dict.fromkeys("Ao", line_end(text, at)),
    }.get(key, at)
    if key in "oO":
        buffer.replace(to, to, "\n")
    buffer.cursor = to + (key == "o")


class Insertion:
    def __init__(self, buffer: Buffer, since: int, count: int = 1, joiner: str = "") -> None:
        """All undo steps after `since` will be one."""
        self._buffer, self._since = buffer, since
        self._count, self._joiner = count, joiner
        self._text, self._start = buffer.text, buffer.cursor

    def replay(self, typed: Typed) -> None:
        at = self._buffer.cursor
        self._buffer.replace(max(at - typed.erased, 0), at, typed.text)

    def finish(self) -> Typed:
        buffer, typed = self._buffer, self._typed()
        again = repeated(self._joiner + typed.text, self._count - 1)
        buffer.replace(buffer.cursor, buffer.cursor, again)
        buffer.merge_steps(self._since)
        return typed

    def _typed(self) -> Typed:
        """Nothing, if the cursor has wandered off."""
        text, at = self._buffer.text, self._buffer.cursor
        if text[at:] != self._text[self._start :]:
            return Typed()
        kept = shared_start(self._text[: self._start], text[:at])
        return Typed(self._start - kept, text[kept:at])
