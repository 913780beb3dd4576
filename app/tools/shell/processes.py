"""Finding and ending the processes that a command started, and never anyone else's."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil
from msgspec import Struct

from roost.app.config.launch import OWNER
from roost.app.config.runtime import machine_key

_GRACE_SECONDS = 2
# Several threads at it are no quicker, and crowd out the loop.
_searching = threading.Lock()


class ProcessTree(Struct, frozen=True):
    """A session leader. Pids are reused, so its machine and start time are part of its name."""

    machine: str
    pid: int
    created: float

    @classmethod
    def of(cls, pid: int) -> "ProcessTree":
        return cls(machine_key(), pid, psutil.Process(pid).create_time())

    def has_leader(self) -> bool:
        try:
            return self._is_leader(leader := psutil.Process(self.pid)) and bool(_living([leader]))
        except psutil.Error:
            return False

    def has_members(self) -> bool:
        """Much cheaper than listing them, which reads about every process on the machine."""
        return bool(_living(self._in_session()))

    def members(self) -> set[psutil.Process]:
        """Everything in the leader's session, and their descendants that have left it."""
        found: set[psutil.Process] = set()
        for process in self._in_session():
            if process not in found:
                with suppress(OSError, psutil.Error):
                    found |= {process, *process.children(recursive=True)}
        return _living(found)

    def _in_session(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids() if self.machine == machine_key() else ():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.pid:
                    found.append(process := psutil.Process(pid))
                    if pid == self.pid and not self._is_leader(process):
                        return []
        return found

    def kill(self) -> None:
        _kill(self.members)

    def _is_leader(self, process: psutil.Process) -> bool:
        return self.machine == machine_key() and abs(process.create_time() - self.created) < 2


def strays(*owners: str) -> set[psutil.Process]:
    """Those with an owner's mark, which a daemon keeps when it leaves its session and parent.

    A mark is a path, and an owner has all that are under its own.
    """
    found, starts = [], tuple(f"{owner}/" for owner in owners)
    with _searching:
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if f"{(process := psutil.Process(pid)).environ().get(OWNER)}/".startswith(starts):
                    found.append(process)
    return _living(found)


def kill_strays(*owners: str) -> None:
    _kill(lambda: strays(*owners))


def _kill(find: Callable[[], set[psutil.Process]]) -> None:
    members: set[psutil.Process] = set()
    for number in (signal.SIGTERM, signal.SIGKILL):
        if not (members := members | find()):
            return
        for process in members:
            with suppress(psutil.Error):
                process.send_signal(number)
        deadline = time.monotonic() + _GRACE_SECONDS
        while (members := _living(members)) and time.monotonic() < deadline:
            time.sleep(0.01)


def _living(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    living = set()
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.add(process)
    return living
