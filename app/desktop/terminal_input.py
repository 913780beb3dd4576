"""Reading the terminal, where Textual's own parser falls short."""

import re
import time
from collections.abc import Iterable
from functools import cached_property

from textual import events
from textual._xterm_parser import XTermParser
from textual.color import Color
from textual.keys import Keys
from textual.message import Message

from roost.app.client.terminal_text import TextSplitter

_ESC = "\x1b"
_REPORT = re.compile(
    r"\x1b\]11;rgba?:([\da-fA-F]+)/([\da-fA-F]+)/([\da-fA-F]+)[\w/]*(?:\a|\x1b\\)|\x1b\[\?997;\dn"
)
_UNFINISHED_REPORT = re.compile(r"\x1b\]11;[\w:/]{0,24}\x1b?\Z")
_WITH_ALT = re.compile(r"\x1b(?![\[O])([ -\x7f\r])")
_XTERM_MODIFIED = re.compile(r"\x1b\[27;(\d+);(\d+)~")
# Not a mouse event or a mode report, which Textual looks for after keys.
_WHOLE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[A-LN-Za-lno-xz~]")


class BackgroundReported(Message):
    def __init__(self, is_dark: bool | None) -> None:
        """None if the terminal said only that its colours have changed."""
        super().__init__()
        self.is_dark = is_dark


class InputParser(XTermParser):
    _held = ""
    _ends_in_escape = False

    @cached_property
    def _splitter(self) -> TextSplitter:
        return TextSplitter()

    @property
    def patience(self) -> float | None:
        """Seconds until `tick` has something to say, such as that an Esc was a key by itself."""
        return self._timeout_time and max(self._timeout_time - time.monotonic(), 0)

    def feed(self, data: str) -> Iterable[Message]:
        if not data:
            yield from super().feed(data)
        for part in self._splitter.split(data):
            yield from self._feed_keys(part) if isinstance(part, str) else [events.Paste(part.text)]

    def _feed_keys(self, data: str) -> Iterable[Message]:
        """The terminal's answers are taken out first, or they would be typed into the prompt."""
        data, self._held = self._held + data, ""
        if unfinished := _UNFINISHED_REPORT.search(data):
            data, self._held = data[: unfinished.start()], unfinished[0]
        for report in _REPORT.finditer(data):
            yield BackgroundReported(_is_dark(report.groups()) if report[1] else None)
        if keys := _REPORT.sub("", data):
            # Alt and its key arrive together. Apart, they are a quick typist's Esc and a key.
            is_apart = self._ends_in_escape and keys[0] not in "[O"
            self._ends_in_escape = keys.endswith(_ESC)
            yield from super().feed(("[27u" if is_apart else "") + keys)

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
        keys = list(super()._sequence_to_key_events(sequence, alt))
        # Textual would type out a sequence that it does not know.
        is_unknown = not keys and _WHOLE_SEQUENCE.fullmatch(sequence)
        return [events.Key(Keys.Ignore, sequence)] if is_unknown else keys


def _is_dark(channels: Iterable[str]) -> bool:
    red, green, blue = (255 * int(digits, 16) // int("f" * len(digits), 16) for digits in channels)
    return Color(red, green, blue).brightness < 0.5
