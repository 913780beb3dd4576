"""The files under a folder that match a glob."""

import heapq
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wcmatch import glob

GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB


def run(root: Path, pattern: str, most: int) -> tuple[list[str], int]:
    """The newest `most` matches, and how many there are in all."""
    matcher = glob.compile(pattern, flags=GLOB_FLAGS)
    depth = float("inf") if "**" in pattern else pattern.count("/")
    found = []
    # Walking, rather than letting the pattern lead, means that no pattern can leave `root`.
    for name, entry in _files(str(root), "", depth):
        if matcher.match(name):
            with suppress(OSError):
                found.append((-entry.stat(follow_symlinks=False).st_mtime, entry.path))
    return [path for _, path in heapq.nsmallest(most, found)], len(found)


def _files(folder: str, prefix: str, depth: float) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield prefix + entry.name, entry
            elif depth > 0 and entry.name != ".git":
                yield from _files(entry.path, f"{prefix}{entry.name}/", depth - 1)
