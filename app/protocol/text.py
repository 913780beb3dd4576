"""Making untrusted text safe for a terminal."""

import os
import re
import unicodedata
from collections.abc import Iterable

_ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[()][0-9A-B])"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_UNUSUAL = re.compile(r"[^\n -~]")
# Letters and marks that take no visible space.
_BLANK = r"[\u034f\u115f\u1160\u2800\u3164\uffa0\ufe00-\ufe0e\U000e0100-\U000e01ef]"


def printable(text: str) -> str:
    """`text` with each control character replaced by its name."""
    return _CONTROL.sub(lambda match: _name(match[0]), text.replace("\r\n", "\n"))


def revealed(text: str) -> str:
    """`text` with nothing invisible in it, for when the user is asked to approve it."""

    def reveal(match: re.Match[str]) -> str:
        character = match[0]
        hidden = unicodedata.category(character)[0] in "CZ" or re.match(_BLANK, character)
        return "→   " if character == "\t" else _name(character) if hidden else character

    return _UNUSUAL.sub(reveal, text)


def readable_name(name: str) -> str:
    """A name from the system, which need not be valid UTF-8, as text that can be sent and shown."""
    return os.fsencode(name).decode(errors="replace")


def plain_output(output: str) -> str:
    """A program's output as a terminal would have left it: no colours, and no overwritten text."""
    lines = _ESCAPE_SEQUENCE.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def excerpt(text: str, limit: int, skipped: int = 0) -> str:
    """The start and end of `text`, about `limit` characters in all.

    `skipped` is how many are missing from its middle already.
    """
    if len(text) <= limit:
        return text
    half = limit // 2
    left_out = len(text) + skipped - 2 * half
    return f"{text[:half]}\n… {left_out:,} characters left out …\n{text[-half:]}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def did_you_mean(typed: str, known: Iterable[str], sign: str = "") -> str:
    """A sentence to add to a complaint, if one of the known names is close."""
    from difflib import get_close_matches

    close = get_close_matches(typed, known, 1)
    return f" Did you mean {sign}{close[0]}?" if close else ""


def _name(character: str) -> str:
    code = ord(character)
    return chr(0x2400 + code) if code < 0x20 else f"<U+{code:04X}>"
