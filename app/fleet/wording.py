"""Turning what a session said into the few words that a row has room for."""

import re

from roost.app.protocol.text import plain_output, printable

_LONGEST_LINE = 300
_LONGEST_OPENING = 40
_EACH_END = 5_000
_CODE = re.compile(r"```.*?(```|\Z)", re.DOTALL)
_MARKUP = re.compile(r"^\s*(?:[#>]+|[-*+]|\d+\.)\s+|\*\*|`|^\s*\|.*", re.MULTILINE)
_WRAP = re.compile(r"(?<=[\w,])\n(?=[a-z])")
_BOUNDARY = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def one_line(text: str) -> str:
    return printable(" ".join(plain_output(text[: _LONGEST_LINE * 4]).split()))[:_LONGEST_LINE]


def opening_words(prompt: str) -> str:
    line = one_line(prompt)
    return line if len(line) <= _LONGEST_OPENING else line[:_LONGEST_OPENING].rsplit(" ", 1)[0]


def sentences(markdown: str, *, is_whole: bool = True) -> list[str]:
    """Without code or markup, and of a long text only those near its ends.

    Unless `is_whole`, the last one is unfinished and left out.
    """
    prose = _CODE.sub("\n", markdown)
    if len(prose) > 2 * _EACH_END:
        prose = f"{prose[:_EACH_END]}\n\n{prose[-_EACH_END:]}"
    pieces = _BOUNDARY.split(_MARKUP.sub("", _WRAP.sub(" ", prose)))
    return [piece for piece in pieces[: None if is_whole else -1] if re.search(r"\w", piece)]
