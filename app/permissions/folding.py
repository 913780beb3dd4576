"""Comparing paths as macOS and WSL's Windows drives do, where one file has many spellings."""

import unicodedata
from contextlib import suppress
from pathlib import Path

# macOS also offers the user's files here, by a link that `realpath` does not follow.
_DATA_VOLUME = "/system/volumes/data/"


def folded(path: str | Path) -> str:
    """Without its case, and with each accent composed. For what restricts, never what allows."""
    text = unicodedata.normalize("NFC", str(path).casefold())
    return text[len(_DATA_VOLUME) - 1 :] if text.startswith(_DATA_VOLUME) else text


def spelling_of(folder: Path, within: Path) -> Path | None:
    """`folder` as the path `within` spells it, or None if that path is not in it."""
    if within.is_relative_to(folder):
        return folder
    wanted = folded(folder)
    start = next((each for each in (within, *within.parents) if folded(each) == wanted), None)
    with suppress(OSError):
        return start if start and start.samefile(folder) else None
    return None
