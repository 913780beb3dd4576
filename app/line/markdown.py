"""Markdown read a line at a time, so that what has been said never has to be taken back."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

from markdown_it import MarkdownIt

_QUOTES = re.compile(r"(?: *> ?)*")
_FENCE = re.compile(r" *(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,}) *(\S*)")
_RULE = re.compile(r" *([-*_=])(?: *\1){2,} *")
_TABLE_RULE = re.compile(r"(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)*\|?")
_HEADING = re.compile(r" *#{1,6} +")
_BULLET = re.compile(r"^( *)[-*+] +")
_ITEM = re.compile(r" *(?:[-*+]|\d+[.)]) ")
_CELL_EDGE = re.compile(r"(?<!\\)\|")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False})


class MarkdownReader:
    def __init__(self) -> None:
        self._consumed = 0
        self._fence = ""
        self._held = ""
        """A line that the next may show to be a table's head."""
        self._headers: list[str] = []
        self._has_rows = False

    def read(self, text: str, *, is_whole: bool) -> list[str]:
        """The lines that are new. `text` must start with whatever was given last time."""
        *lines, partial = text[self._consumed :].split("\n")
        self._consumed = len(text) if is_whole else len(text) - len(partial)
        if is_whole:
            lines += [partial, ""]
        return [said for line in lines for said in self._read(line.rstrip())]

    def _read(self, line: str) -> Iterator[str]:
        if self._fence:
            if re.fullmatch(rf"[ >]*{self._fence}+", line):
                self._fence, line = "", "end of code"
            yield line
            return
        bare = _QUOTES.sub("", line, count=1)
        held, self._held = self._held, ""
        if held and _TABLE_RULE.fullmatch(bare.strip()):
            self._headers, self._has_rows = _cells(_QUOTES.sub("", held, count=1)), False
            return
        yield from _prose(held)
        if self._headers and "|" in bare:
            self._has_rows = True
            pairs = zip_longest(self._headers, _cells(bare), fillvalue="")
            cells = ((head and f"{head}: ", cell or "blank") for head, cell in pairs)
            yield " ".join(f"{label}{cell}." for label, cell in cells)
            return
        if self._headers and not self._has_rows:
            yield ", ".join(self._headers)
        self._headers = []
        if fence := _FENCE.match(bare):
            self._fence = fence[1]
            yield f"{fence[2]} code:".lstrip()
        elif "|" in bare:
            self._held = line
        else:
            yield from _prose(line)


def _prose(line: str) -> Iterator[str]:
    bare = _QUOTES.sub("", line, count=1)
    if not bare or _RULE.fullmatch(bare):
        return
    if bare.startswith(("    ", "\t")) and not _ITEM.match(bare):
        yield bare
    elif heading := _HEADING.match(bare):
        yield f"heading: {_inline(bare[heading.end() :])}"
    else:
        yield ("quote: " if bare != line else "") + _inline(_BULLET.sub(r"\1- ", bare))


def _cells(row: str) -> list[str]:
    cells = _CELL_EDGE.split(_BULLET.sub("", row).strip().removeprefix("|").removesuffix("|"))
    return [_inline(cell.strip().replace("\\|", "|")).rstrip(".") for cell in cells]


def _inline(source: str) -> str:
    text = address = ""
    for token in _parser().parseInline(source)[0].children or ():
        text += token.content
        if token.type in ("link_open", "image"):
            address = str(token.attrs.get("href") or token.attrs.get("src", ""))
        if token.type in ("link_close", "image") and not text.endswith(address):
            text += f" ({address})"
    return text
