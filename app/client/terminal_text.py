"""Taking text out of the terminal's input before it is parsed one character at a time.

In Textual that is slow for a large paste, drops the escape sequences inside one, and types out
any sequence of over 32 characters, which is how an input method's phrase arrives under Kitty's
protocol.
"""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

_START, _END = "\x1b[200~", "\x1b[201~"
_UNFINISHED = re.compile(r"\x1b\[[\d;:?]+\Z")
_PHRASE = re.compile(r"\x1b\[[\d:]*;[\d:]*;(\d{1,7}(?::\d{1,7})+)u")
_TOO_LONG = re.compile(r"\x1b\[[\d;:?]{30,}[@-~]")


class Pasted(NamedTuple):
    text: str


class TextSplitter:
    def __init__(self) -> None:
        self._held = ""
        self._paste: list[str] | None = None

    def split(self, data: str) -> Iterator[str | Pasted]:
        """Whole pastes, and the keys between them."""
        data, self._held = self._held + data, ""
        while data:
            if self._paste is None:
                keys, start, data = data.partition(_START)
                if start:
                    self._paste = []
                elif unfinished := _UNFINISHED.search(keys):
                    keys, self._held = keys[: unfinished.start()], unfinished[0]
                yield _TOO_LONG.sub("", _PHRASE.sub(_as_text, keys))
                continue
            text, end, data = data.partition(_END)
            if end:
                yield Pasted("".join([*self._paste, text]).replace("\0", ""))
                self._paste = None
            else:
                # The end may be split between this read and the next.
                self._paste.append(text[: -len(_END)])
                self._held = text[-len(_END) :]


def _as_text(phrase: re.Match[str]) -> str:
    codes = map(int, phrase[1].split(":"))
    return "".join(chr(c) for c in codes if 0x20 <= c < 0xD800 or 0xE000 <= c <= sys.maxunicode)
