"""Opening files for the file tools, so that they all refuse the same things in the same words."""

import difflib
import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from roost.app.config.encoding import BOM, encoding_of, well_formed
from roost.app.config.files import MIB, Stamp
from roost.app.config.units import size_label
from roost.app.tools.errors import ToolError

LARGEST_EDIT = 32 * MIB
_MEDIA = re.compile(rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)


def open_regular(path: Path) -> tuple[BinaryIO, Stamp]:
    try:
        status = path.stat()
    except FileNotFoundError:
        raise ToolError(f"{path} does not exist.{_did_you_mean(path)}") from None
    if stat.S_ISDIR(status.st_mode):
        raise ToolError(f"{path} is a directory. List it with Glob.")
    if not stat.S_ISREG(status.st_mode):
        raise ToolError(f"{path} is a device, pipe or socket, not a regular file.")
    return path.open("rb"), (status.st_mtime_ns, status.st_size, status.st_ino)


def is_media(path: Path, start: bytes) -> bool:
    """An image or a PDF, going by its bytes, or a notebook."""
    return path.suffix == ".ipynb" or bool(_MEDIA.match(start))


@dataclass(frozen=True)
class TextFile:
    """A file's text, and what is needed to write it back the way it was stored."""

    text: str = ""
    stamp: Stamp | None = None
    encoding: str = "utf-8"
    bom: str = ""

    @classmethod
    def load(cls, path: Path) -> "TextFile":
        """A missing file is empty and has no stamp."""
        if not path.exists():
            return cls()
        file, stamp = open_regular(path)
        with file:
            if stamp[1] > LARGEST_EDIT:
                limit = size_label(LARGEST_EDIT)
                raise ToolError(
                    f"{path} is {size_label(stamp[1])}; the limit for edits is {limit}."
                )
            data = file.read()
        encoding = encoding_of(data)
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            raise ToolError(
                f"{path} is not valid {encoding} (byte {error.start}), so changing it here could "
                "corrupt it. Use a shell command that knows its encoding."
            ) from None
        return cls(text.removeprefix(BOM), stamp, encoding, BOM if text.startswith(BOM) else "")

    def encode(self, text: str) -> bytes:
        return (self.bom + (text.removeprefix(BOM) if self.bom else text)).encode(self.encoding)


def _did_you_mean(path: Path) -> str:
    try:
        close = difflib.get_close_matches(path.name, os.listdir(path.parent)[:2000], 1, 0.75)
    except OSError:
        return ""
    if close and well_formed(close[0]) != close[0]:
        return f" The name {close[0]} is not valid UTF-8; reach it with a wildcard in a command."
    return f" Did you mean {close[0]}?" if close else ""
