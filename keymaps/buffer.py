"""Text with a cursor and an undo history: what both the readline keys and vim edit."""

import re
import unicodedata
from collections import deque
from collections.abc import Sequence

_UNDO_STEPS = 200
_JOINER = "\u200d"
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
# Skin tones, and the tags that spell a regional flag.
_MODIFIER = re.compile("[\u200d\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")


class Buffer:
    def __init__(self, text: str = "", cursor: int = 0) -> None:
        self.text = text
        self.cursor = cursor
        self.steps = 0
        """How many undo steps have been started and not undone."""
        self._past: deque[tuple[str, int]] = deque(maxlen=_UNDO_STEPS)
        self._future: list[tuple[str, int]] = []

    def checkpoint(self) -> None:
        """Start an undo step."""
        self._past.append((self.text, self.cursor))
        self._future.clear()
        self.steps += 1

    def merge_steps(self, since: int) -> None:
        """Make one undo step of all that were started after `steps` had this value."""
        while self.steps > since + 1 and len(self._past) > 1:
            self._past.pop()
            self.steps -= 1

    def splice(self, start: int, end: int, new: str = "") -> None:
        """Replace a stretch as part of the current undo step, and go to the end of the new text."""
        self.text = "".join((self.text[:start], new, self.text[end:]))
        self.cursor = start + len(new)

    def replace(self, start: int, end: int, new: str = "") -> None:
        """Make a change that is one undo step."""
        if self.text[start:end] != new:
            self.checkpoint()
        self.splice(start, end, new)

    def undo(self) -> bool:
        if not self._past:
            return False
        text, self.cursor = self._past.pop()
        self._future.append((self.text, self.cursor))
        self.text, self.steps = text, self.steps - 1
        return True

    def redo(self) -> bool:
        if not self._future:
            return False
        text, cursor = self._future.pop()
        self._past.append((self.text, cursor))
        self.text, self.cursor = text, min(cursor, len(text))
        self.steps += 1
        return True


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def after(text: str, at: int) -> int:
    """Where the next character starts. An emoji sequence or an accented letter is one."""
    at = min(at + 1, len(text))
    while _continues(text, at):
        at += 1
    return at


def before(text: str, at: int) -> int:
    at = max(at - 1, 0)
    while _continues(text, at):
        at -= 1
    return at


def _continues(text: str, at: int) -> bool:
    """Whether this code point belongs to the character before it."""
    if not 0 < at < len(text) or text[at] < "\u0300" or text[at - 1] == "\n":
        return False
    if _FLAG.match(text, at - 1):
        first = at - 1
        while first and _FLAG.match(text, first - 1):
            first -= 1
        return (at - first) % 2 == 1
    if text[at - 1] == _JOINER and unicodedata.category(text[at]) in ("So", "Sm"):
        return True
    return bool(_MODIFIER.match(text, at)) or unicodedata.category(text[at]) in ("Mn", "Me")


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters, or words, the two begin with alike."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
