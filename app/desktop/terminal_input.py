"""Reading the terminal, where Textual's own parser falls short."""

import re
from collections.abc import Iterable

from textual import events
from textual._xterm_parser import XTermParser
from textual.message import Message

_ESC = "\x1b"
_REPORT = re.compile(
    r"\x1b\]11;rgba?:([\da-fA-F]+)/([\da-fA-F]+)/([\da-fA-F]+)[\w/]*(?:\a|\x1b\\)|\x1b\[\?997;\dn"
)
_UNFINISHED_REPORT = re.compile(r"\x1b\]11;[\w:/]{0,24}\x1b?\Z")
_WITH_ALT = re.compile(r"\x1b(?![\[O])([ -\x7f\r])")
_XTERM_MODIFIED = re.compile(r"\x1b\[27;(\d+);(\d+)~")


class BackgroundReported(Message):
    def __init__(self, is_dark: bool | None) -> None:
        """None if the terminal said only that its colours have changed."""
        super().__init__()
        self.is_dark = is_dark


class InputParser(XTermParser):
    _held = ""
    _ends_in_escape = False

    def feed(self, data: str) -> Iterable[Message]:
        """The terminal's answers are taken out first, or they would be typed into the prompt."""
        if not data:
            yield from super().feed(data)
            return
        data, self._held = self._held + data, ""
        if unfinished := _UNFINISHED_REPORT.search(data):
            data, self._held = data[: unfinished.start()], unfinished[0]
        for report in _REPORT.finditer(data):
            yield BackgroundReported(_is_dark(report.groups()) if report[1] else None)
        if keys := _REPORT.sub("", data):
            # Alt and its key arrive together. Apart, they are a quick typist's Esc and a key.
            is_apart = self._ends_in_escape and keys[0] not in "[O"
            self._ends_in_escape = keys.endswith(_ESC)
            yield from super().feed("[27u" * is_apart + keys)

    def tick(self) -> Iterable[Message]:
        for message in super().tick():
            self._ends_in_escape = False
            yield message

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        """Respelled in Kitty's protocol. Textual reads alt+enter as enter, and alt+1 as `¡`."""
        if key := _WITH_ALT.fullmatch(sequence):
            sequence = f"\x1b[{ord(key[1].lower())};{4 if key[1].isupper() else 3}u"
        elif key := _XTERM_MODIFIED.fullmatch(sequence):
            sequence = f"\x1b[{key[2]};{key[1]}u"
        return super()._sequence_to_key_events(sequence, alt)


def _is_dark(channels: Iterable[str]) -> bool:
    red, green, blue = (int(digits, 16) / int("f" * len(digits), 16) for digits in channels)
    return 0.299 * red + 0.587 * green + 0.114 * blue < 0.5
