"""Text is UTF-8, unless a byte order mark says that it is UTF-16."""

import codecs
import re

BOM = "\ufeff"
_ENCODING_OF_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def encoding_of(start: bytes) -> str:
    return _ENCODING_OF_BOM.get(start[:2], "utf-8")


def is_binary(start: bytes) -> bool:
    return b"\0" in start[:8192] and encoding_of(start) == "utf-8"


def as_text(data: bytes) -> str:
    """For reading only: what it drops or replaces cannot be written back."""
    return data.decode(encoding_of(data), "replace").removeprefix(BOM).replace("\r\n", "\n")


def flaw_in(data: bytes) -> str:
    """What to tell the user if `as_text` has to replace some of it."""
    try:
        data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = as_text(data[: error.start]).count("\n") + 1
        return f"line {line} is not valid {error.encoding.upper()}"
    return ""


def well_formed(text: str) -> str:
    """Without the half characters that stand for a name's stray bytes, or that JSON can spell."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def with_endings_of(old: str, new: str) -> str:
    """`new` with CRLF, if most lines of `old` have that and `new` has not chosen for itself."""
    is_lost = 2 * old.count("\r\n") > old.count("\n") and "\r\n" not in new
    return new.replace("\n", "\r\n") if is_lost else new
