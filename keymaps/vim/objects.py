"""Text objects: the word, quotation or bracketed text around the cursor."""

import re

from roost.keymaps.buffer import line_end, line_start
from roost.keymaps.vim.grammar import Command
from roost.keymaps.vim.lines import Span, exclusive, indent_end, is_line_end, skip_blanks
from roost.keymaps.vim.words import Words

_PAIRS = {key: keys[:2] for keys in ("()b", "[]", "{}B", "<>") for key in keys}


def text_object(text: str, at: int, command: Command) -> Span | None:
    if command.character in "wW":
        return _words(text, at, command)
    if command.character in "\"'`":
        return _quotation(text, at, command)
    return _brackets(text, at, command) if command.character in _PAIRS else None


def _words(text: str, at: int, command: Command) -> Span | None:
    """Within the line."""
    words = Words(text, is_big=command.character == "W")
    start = end = words.run_start(at)
    for _ in range(command.times):
        if is_line_end(text, end):
            break
        is_blank, end = words.is_blank(end), words.run_end(end)
        if command.key == "a":
            end = words.run_end(end) if is_blank else skip_blanks(text, end)
    if command.key == "a" and end > start and not words.is_blank(end - 1):
        blanks = _blanks_before(text, start)
        start = start if blanks == line_start(text, at) else blanks
    return Span(start, end)


def _quotation(text: str, at: int, command: Command) -> Span | None:
    quote = command.character
    found = re.compile(rf"\\.|{quote}").finditer(text, line_start(text, at), line_end(text, at))
    quotes = [match.start() for match in found if match[0] == quote]
    if at in quotes:
        opening = quotes.index(at) // 2 * 2
    else:
        opening = max(sum(place < at for place in quotes) - 1, 0)
    if opening + 1 >= len(quotes):
        return None
    start, end = quotes[opening], quotes[opening + 1] + 1
    if command.key == "i":
        return Span(start + 1, end - 1) if command.times == 1 else Span(start, end)
    if (trailing := skip_blanks(text, end)) > end:
        return Span(start, trailing)
    return Span(_blanks_before(text, start), end)


def _brackets(text: str, at: int, command: Command) -> Span | None:
    """The pair around the cursor, or else the next one."""
    opening, closing = _PAIRS[command.character][0], _PAIRS[command.character][1]
    if opening == "{":
        at = max(at, indent_end(text, at))
    pairs = _pairs(text, opening, closing)
    around = [pair for pair in reversed(pairs) if pair[0] <= at <= pair[1]]
    candidates = around or [pair for pair in pairs if pair[0] > at]
    if len(candidates) < command.times or candidates[command.times - 1][1] == len(text):
        return None
    start, end = candidates[command.times - 1]
    if command.key == "a":
        return Span(start, end + 1)
    start += 1 + (text[start + 1] == "\n")
    if indent_end(text, end) == end:
        return exclusive(text, start, max(line_start(text, end), start))
    return Span(start, end)


def _pairs(text: str, opening: str, closing: str) -> list[tuple[int, int]]:
    """One that is never closed ends with the text."""
    pairs, unclosed = [], []
    for match in re.finditer(rf"\\.|\{opening}|\{closing}", text):
        if match[0] == opening:
            unclosed.append(match.start())
        elif match[0] == closing and unclosed:
            pairs.append((unclosed.pop(), match.start()))
    return sorted(pairs + [(start, len(text)) for start in unclosed])


def _blanks_before(text: str, at: int) -> int:
    while at and text[at - 1] in " \t":
        at -= 1
    return at
