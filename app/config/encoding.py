"""Text is UTF-8, unless a byte order mark says that it is UTF-16."""

import codecs

BOM = "\ufeff"
_ENCODING_OF_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def encoding_of(start: bytes) -> str:
    return _ENCODING_OF_BOM.get(start[:2], "utf-8")


def is_binary(start: bytes) -> bool:
    return b"\0" in start[:8192] and encoding_of(start) == "utf-8"


def as_text(data: bytes) -> str:
    """For reading only: what it drops or replaces cannot be written back."""
    return data.decode(encoding_of(data), "replace").removeprefix(BOM).replace("\r\n", "\n")
