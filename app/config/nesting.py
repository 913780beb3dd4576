"""Which folders hold a path. Every tool call asks many times, and pathlib is slow to answer."""

from functools import lru_cache
from pathlib import Path


def is_within(path: Path, folder: Path) -> bool:
    """Whether one absolute path is another, or below it. Links are not followed."""
    return f"{path}/".startswith(f"{str(folder).rstrip('/')}/")


@lru_cache(maxsize=512)
def lineage(folder: Path) -> tuple[Path, ...]:
    """The folder, then each one above it."""
    return (folder, *folder.parents)
