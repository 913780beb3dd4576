"""Motions say where they lead. The cursor follows, or an operator takes the span."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from roost.keymaps.buffer import after, before, line_end, line_start
from roost.keymaps.vim import lines
from roost.keymaps.vim.grammar import Command
from roost.keymaps.vim.lines import Span, is_empty_line, is_line_end, lines_away
from roost.keymaps.vim.words import Words


class Origin(NamedTuple):
    text: str
    at: int
    column: float
    """The one that `j` and `k` aim for."""
    is_visual: bool


class Move(NamedTuple):
    to: int
    kind: Literal["exclusive", "inclusive", "lines"] = "exclusive"

    def span_from(self, text: str, at: int) -> Span:
        start, end = sorted((at, self.to))
        if self.kind == "exclusive":
            return lines.exclusive(text, start, end)
        if self.kind == "lines":
            return Span(start, end, is_lines=True)
        return Span(start, end if is_line_end(text, end) else after(text, end))


Motion = Callable[[Origin, Command], Move | None]
"""None if it cannot be made, which cancels an operator."""


def _left(origin: Origin, command: Command) -> Move:
    text, at = origin.text, origin.at
    first = line_start(text, at)
    for _ in range(command.times):
        at = max(before(text, at), first)
    return Move(at)


def _right(origin: Origin, command: Command) -> Move:
    text, at = origin.text, origin.at
    last = line_end(text, at)
    for _ in range(command.times):
        at = min(after(text, at), last)
    return Move(at)


def _right_across_lines(origin: Origin, command: Command) -> Move:
    text, at = origin.text, origin.at
    for _ in range(command.times):
        at = after(text, at)
        if not (command.operator or origin.is_visual) and at != lines.on_character(text, at):
            at = after(text, at)
    return Move(at)


def _vertical(origin: Origin, command: Command) -> Move | None:
    text = origin.text
    start = lines_away(text, origin.at, command.times * (1 if command.key in "j+" else -1))
    if start is None:
        return None
    if command.key in "+-":
        return Move(lines.first_non_blank(text, start), "lines")
    to = lines.at_column(text, start, origin.column)
    return Move(to if origin.is_visual else lines.on_character(text, to), "lines")


def _whole_lines(origin: Origin, command: Command) -> Move | None:
    if (start := lines_away(origin.text, origin.at, command.times - 1)) is None:
        return None
    stays = command.operator == "y" and command.times == 1
    return Move(origin.at if stays else lines.first_non_blank(origin.text, start), "lines")


def _line_end(origin: Origin, command: Command) -> Move | None:
    start = lines_away(origin.text, origin.at, command.times - 1)
    return None if start is None else Move(line_end(origin.text, start), "inclusive")


def _numbered_line(origin: Origin, command: Command) -> Move:
    text = origin.text
    is_last = command.key == "G" and not command.given_count
    at = len(text) if is_last else lines_away(text, 0, command.times - 1) or 0
    return Move(lines.first_non_blank(text, at), "lines")


def _word_start(origin: Origin, command: Command) -> Move:
    text, at = origin.text, origin.at
    words = Words(text, is_big=command.key == "W")
    if command.operator == "c" and not words.is_blank(at):
        return _past_words(words, text, at, command.times)
    for _ in range(command.times - 1):
        at = words.next_start(at)
    # An operator leaves the line break after its last word alone.
    stops_in_line = command.operator and not is_empty_line(text, at)
    return Move(min(words.next_start(at), line_end(text, at) if stops_in_line else len(text)))


def _word_end(origin: Origin, command: Command) -> Move:
    words = Words(origin.text, is_big=command.key == "E")
    move = _past_words(words, origin.text, after(origin.text, origin.at), command.times)
    return move._replace(to=max(move.to, origin.at))


def _past_words(words: Words, text: str, at: int, count: int) -> Move:
    has_run_out = False
    for _ in range(count):
        start, at = at, words.next_end(at)
        has_run_out = at == start or words.is_blank(at - 1)
    return Move(at if has_run_out else before(text, at), "inclusive")


def _word_back(origin: Origin, command: Command) -> Move | None:
    words, at = Words(origin.text, is_big=command.key == "B"), origin.at
    for _ in range(command.times):
        at = words.previous_start(at)
    return Move(at) if origin.at else None


def find(origin: Origin, command: Command, *, is_repeat: bool = False) -> Move | None:
    """`f`, `F`, `t` and `T`. A repeated `t` skips a match that would leave it where it is."""
    text, at, key = origin.text, origin.at, command.key
    first, last = line_start(text, at), line_end(text, at)
    step = after if key.islower() else before
    if is_repeat and key in "tT" and command.times == 1:
        at = step(text, at)
    for _ in range(command.times):
        bounds = (at + 1, last) if key.islower() else (first, at)
        if (at := (text.find if key.islower() else text.rfind)(command.character, *bounds)) < 0:
            return None
    to = {"t": before(text, at), "T": after(text, at)}.get(key, at)
    return Move(to, "inclusive" if key.islower() else "exclusive")


MOTIONS: dict[str, Motion] = {
    "h": _left,
    "l": _right,
    " ": _right_across_lines,
    "_": _whole_lines,
    "0": lambda origin, _: Move(line_start(origin.text, origin.at)),
    "^": lambda origin, _: Move(lines.first_non_blank(origin.text, origin.at)),
    "$": _line_end,
    **dict.fromkeys("jk+-", _vertical),
    **dict.fromkeys(("gg", "G"), _numbered_line),
    **dict.fromkeys("wW", _word_start),
    **dict.fromkeys("eE", _word_end),
    **dict.fromkeys("bB", _word_back),
    **dict.fromkeys("fFtT", find),
}
