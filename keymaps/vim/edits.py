"""The changes that commands make. Each is one undo step and leaves the cursor where Vim does."""

import re
from collections.abc import Callable

from roost.keymaps.buffer import Buffer, after, before, line_end, line_start
from roost.keymaps.vim.lines import Span, first_non_blank, indent_end, is_line_end, skip_blanks
from roost.keymaps.vim.registers import Clip

_SHIFT = 2
# A count must not be able to fill the memory.
_MOST_REPEATED = 1 << 20
CASES: dict[str, Callable[[str], str]] = {"g~": str.swapcase, "gu": str.lower, "gU": str.upper}


def repeated(text: str, count: int) -> str:
    return text * min(count, max(_MOST_REPEATED // (len(text) or 1), 1))


def bounds(text: str, span: Span) -> tuple[int, int]:
    return span.whole_lines(text) if span.is_lines else (span.start, span.end)


def clip_of(text: str, span: Span) -> Clip:
    return Clip(text[slice(*bounds(text, span))], span.is_lines)


def widened_to_lines(text: str, span: Span) -> Span:
    """Deleting across lines takes them whole if that would leave only blanks."""
    is_whole = (
        "\n" in text[span.start : span.end]
        and span.start <= indent_end(text, span.start)
        and is_line_end(text, skip_blanks(text, span.end))
    )
    return span._replace(is_lines=span.is_lines or is_whole)


def delete(buffer: Buffer, span: Span) -> None:
    start, end = bounds(buffer.text, span)
    if not span.is_lines:
        buffer.replace(start, end)
        return
    buffer.replace(*((start, end + 1) if end < len(buffer.text) else (max(start - 1, 0), end)))
    buffer.cursor = first_non_blank(buffer.text, buffer.cursor)


def rewrite(buffer: Buffer, span: Span, how: Callable[[str], str]) -> None:
    cursor, (start, end) = buffer.cursor, bounds(buffer.text, span)
    buffer.replace(start, end, how(buffer.text[start:end]))
    buffer.cursor = cursor


def overwritten(text: str, character: str) -> str:
    """`character` in place of each of the text's own, apart from line breaks."""
    at, result = 0, []
    while at < len(text):
        result.append("\n" if text[at] == "\n" else character)
        at = after(text, at)
    return "".join(result)


def shift(buffer: Buffer, span: Span, steps: int) -> None:
    def shifted(indent: re.Match[str]) -> str:
        return " " * (len(indent[0].expandtabs(4)) + steps * _SHIFT)

    start, end = span.whole_lines(buffer.text)
    buffer.replace(start, end, re.sub(r"(?m)^(?!$)[ \t]*", shifted, buffer.text[start:end]))
    buffer.cursor = first_non_blank(buffer.text, start)


def join(buffer: Buffer, line_count: int) -> None:
    text, start = buffer.text, line_start(buffer.text, buffer.cursor)
    end = line_end(text, start)
    joined, seam, last = text[start:end], None, text[start:end]
    for _ in range(line_count - 1):
        if end < len(text):
            line = text[skip_blanks(text, end + 1) : (end := line_end(text, end + 1))]
            needs_space = joined and line and line[0] != ")" and not last.endswith((" ", "\t"))
            seam, joined, last = len(joined), joined + (" " if needs_space else "") + line, line
    if seam is not None:
        buffer.replace(start, end, joined)
        buffer.cursor = start + seam


def put(buffer: Buffer, clip: Clip, count: int, *, is_after: bool) -> None:
    text, at = buffer.text, buffer.cursor
    if clip.is_lines:
        at = line_end(text, at) if is_after else line_start(text, at)
        buffer.replace(at, at, repeated(f"\n{clip.text}" if is_after else f"{clip.text}\n", count))
        buffer.cursor = first_non_blank(buffer.text, at + is_after)
    elif clip.text:
        at = after(text, at) if is_after and not is_line_end(text, at) else at
        _put_characters(buffer, at, at, repeated(clip.text, count))


def put_over(buffer: Buffer, span: Span, clip: Clip, count: int) -> None:
    start, end = bounds(buffer.text, span)
    if not (span.is_lines or clip.is_lines):
        _put_characters(buffer, start, end, repeated(clip.text, count))
        return
    new = repeated(f"{clip.text}\n", count)
    buffer.replace(start, end, new[:-1] if span.is_lines else f"\n{new}")
    buffer.cursor = first_non_blank(buffer.text, start + (not span.is_lines))


def _put_characters(buffer: Buffer, start: int, end: int, new: str) -> None:
    buffer.replace(start, end, new)
    buffer.cursor = start if "\n" in new or not new else before(buffer.text, buffer.cursor)
