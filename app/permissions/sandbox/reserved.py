"""Keeping a confined command from creating a file that it could not have changed.

Bubblewrap can only lock a path that exists, so a missing one is held by an empty folder, which git
does not show. Removing that would also unlock it for other sessions' commands: each user holds a
shared lock that is named for its parent, and the last one out removes it.
"""

import fcntl
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from roost.app.config.files import make_private_folder, unlock
from roost.app.config.paths import short_hash
from roost.app.permissions.sandbox.access import Access, Zones

# The sticky bit tells these from the user's own folders, even after a crash.
_MODE = 0o1755


class Reservations:
    def __init__(self, folder: Path) -> None:
        """`folder` is for the locks. Making a worktree and landing lock `.git` itself."""
        self._folder = folder
        self._locks: dict[Path, int] = {}
        self._paths: set[Path] = set()

    def hold(self, zones: Zones) -> None:
        for path, access in sorted(zones.items()):
            if access is not Access.READ or zones.get(path.parent) is not Access.WRITE:
                continue
            with suppress(PermissionError, FileNotFoundError):
                if path.parent not in self._locks:
                    lock = make_private_folder(self._folder) / short_hash(str(path.parent))
                    self._locks[path.parent] = os.open(lock, os.O_RDWR | os.O_CREAT, 0o600)
                    fcntl.flock(self._locks[path.parent], fcntl.LOCK_SH)
                self._paths.add(path)
                with suppress(FileExistsError):
                    path.mkdir(_MODE)

    def release(self) -> None:
        while self._locks:
            parent, lock = self._locks.popitem()
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for path in self._paths:
                    with suppress(OSError):
                        if path.parent == parent and path.lstat().st_mode & stat.S_ISVTX:
                            path.rmdir()
            unlock(lock)
        self._paths.clear()


def disarm(traps: Iterable[Path]) -> list[Path]:
    """Set aside those that have appeared, and say which."""
    sprung = [path for path in traps if os.path.lexists(path)]
    for path in sprung:
        path.replace(path.with_name(f"{path.name}.from-sandbox"))
    return sprung
