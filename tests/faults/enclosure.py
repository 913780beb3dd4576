"""A run has its own processes and its own small /tmp, so it can neither signal nor fill others'."""

import errno
import os
import shutil
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
DISK = Path("/tmp")
_DISK_BYTES = 512 << 20


def enclosed(command, folder):
    """Whatever `command` starts ends with it. Of the real /tmp it sees only what it needs."""
    needed = {PROJECT, Path(sys.prefix), Path(sys.base_prefix), Path(folder)}
    return [
        *("bwrap", "--dev-bind", "/", "/", "--size", str(_DISK_BYTES), "--tmpfs", str(DISK)),
        *(part for path in sorted(needed) for part in ("--bind", str(path), str(path))),
        *("--unshare-pid", "--proc", "/proc", "--die-with-parent", "--chdir", str(PROJECT)),
        *command,
    ]


def is_enclosed():
    return os.getppid() == 1 and shutil.disk_usage(DISK).total == _DISK_BYTES


def fill_disk(ballast, spared):
    """Take all but `spared` bytes."""
    assert is_enclosed()
    with (DISK / ballast).open("wb") as file:
        size, step = 0, _DISK_BYTES
        while step >= 4096:
            try:
                os.posix_fallocate(
                    file.fileno(), size, min(step, shutil.disk_usage(DISK).free or 1)
                )
                size = os.fstat(file.fileno()).st_size
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
                step //= 2
        file.truncate(max(size - spared, 0))
