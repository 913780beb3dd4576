"""Which folders hold a path. Every tool call asks many times, and pathlib is slow to answer."""

from functools import lru_cache
from pathlib import Path


def below(path: Path, folder: Path) -> str | None:
    """The rest of an absolute path after a folder's, or None if it is not in there."""
    whole, start = f"{str(path).rstrip('/')}/", f"{str(folder).rstrip('/')}/"
    return whole[len(start) : -1] if whole.startswith(start) else None


def is_within(path: Path, folder: Path) -> bool:
    """Whether one absolute path is another, or below it. Links are not followed."""
    return below(path, folder) is not None


@lru_cache(maxsize=512)
def lineage(folder: Path) -> tuple[Path, ...]:
    """The folder, then each one above it."""
    return (folder, *folder.parents)
