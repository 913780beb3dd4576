"""Where the background service's socket and locks live."""

import os
import stat
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder, try_lock, unlock
from roost.app.config.paths import Paths, short_hash

_LONGEST_SOCKET_PATH = 100
_BOOT_ID = "/proc/sys/kernel/random/boot_id"


class Runtime:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.folder = paths.run / machine_key()
        if len(bytes(self.folder / "socket")) > _LONGEST_SOCKET_PATH:
            name = short_hash(str(self.folder))
            self.folder = Path(f"/tmp/roost-{os.getuid()}-{name}")
        self.socket = self.folder / "socket"
        self.supervisor_lock = self.folder / "supervisor.lock"
        self.worker_lock = self.folder / "worker.lock"
        self.roster_lock = self.folder / "roster.lock"

    def prepare(self) -> None:
        make_private_folder(self.folder)
        self._require_own_folder()
        self.folder.chmod(0o700)

    def _require_own_folder(self) -> None:
        """Anyone could have made it first in /tmp, with a lock that names a process to kill."""
        status = self.folder.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid():
            raise RoostError(
                f"{self.folder} is not a folder of yours. Remove it, or set another ROOST_HOME."
            )

    def holder_of(self, lock: Path) -> int | None:
        """The pid in a lock file. It is only believed while the lock is held."""
        try:
            self._require_own_folder()
            if (descriptor := try_lock(lock, 0)) is None:
                return int(lock.read_text() or 0) or None
        except FileNotFoundError:
            return None
        unlock(descriptor)
        return None


def sign_lock(lock: int, pid: int) -> None:
    """Say who holds it. It is written over, never emptied, so that a full disk has room for it."""
    with suppress(OSError):
        os.pwrite(lock, f"{pid:<10}".encode(), 0)


@cache
def machine_key() -> str:
    """Equal only for processes that see the same machine with the same rights.

    A container or sandbox that shares the home folder must not reach the host's worker, which
    would run its commands outside the confinement. The host's name counts only if the boot has
    no id, because a laptop's changes with its network.
    """
    facts = _facts_of_macos() if sys.platform == "darwin" else _facts_of_linux()
    return short_hash("\n".join((str(os.getuid()), *facts)))


def _facts_of_macos() -> list[str]:
    import ctypes

    system, boot = ctypes.CDLL(None), ctypes.create_string_buffer(64)
    size, nothing = ctypes.c_size_t(len(boot)), ctypes.c_size_t(0)
    if system.sysctlbyname(b"kern.bootsessionuuid", boot, ctypes.byref(size), None, nothing):
        return [os.uname().nodename]
    is_confined = hasattr(system, "sandbox_check") and system.sandbox_check(os.getpid(), None, 0)
    return [boot.value.decode(), str(is_confined)]


def _facts_of_linux() -> list[str]:
    facts = []
    for namespace in ("mnt", "pid", "net", "user"):
        with suppress(OSError):
            facts.append(os.readlink(f"/proc/self/ns/{namespace}"))
    for file in (_BOOT_ID, "/proc/self/attr/current"):
        with suppress(OSError):
            facts.append(Path(file).read_text())
    with suppress(OSError):
        lines = Path("/proc/self/status").read_text().splitlines()
        facts += (line for line in lines if line.startswith(("NoNewPrivs", "Seccomp", "CapBnd")))
    return facts if os.path.exists(_BOOT_ID) else [*facts, os.uname().nodename]
