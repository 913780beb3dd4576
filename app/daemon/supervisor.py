"""Keeps a worker running. It is started holding its lock, with any sessions to resume on stdin."""

import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import msgspec

from roost.app.config.files import try_lock
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime, sign_lock
from roost.app.daemon.program import begin_program, log_to_stderr
from roost.app.protocol.events import Hosted, Retiring, Suspected
from roost.app.protocol.link import Link
from roost.app.protocol.requests import Ping, Supervise
from roost.app.protocol.service import spawn, start_supervisor
from roost.app.protocol.wire import Disconnected

_PING_SECONDS = 5
# Counted in pings rather than by the clock, so that the machine's sleep is not taken for a hang.
_PINGS_UNTIL_HUNG = 3
_LOOK_SECONDS = 0.01
_LOOKS_UNTIL_HUNG = 6000
_CRASH_MEMORY_SECONDS = 60
_MOST_FAILED_STARTS = 3


class Supervisor:
    def __init__(self, runtime: Runtime, lock: int, sessions: dict[str, Launch]) -> None:
        self._runtime = runtime
        self._lock = lock
        self._sessions = sessions
        self._crashes: list[float] = []
        self._suspect: str | None = None
        self._worker: subprocess.Popen[bytes] | None = None

    def run(self) -> bool:
        """False if it gave up on starting a worker."""
        while link := self._reach_worker():
            try:
                retiring = self._watch(link)
            except (Disconnected, TimeoutError) as error:
                if isinstance(error, TimeoutError):
                    self._kill_worker()
                logging.warning("The worker died")
                self._back_off()
                continue
            finally:
                link.close()
            if retiring.successor:
                start_supervisor(self._runtime, self._lock, retiring.successor, self._sessions)
            return True
        return False

    def _back_off(self) -> None:
        now = time.monotonic()
        recent = (then for then in self._crashes if now - then < _CRASH_MEMORY_SECONDS)
        self._crashes = [*recent, now]
        time.sleep(0.5 * max(len(self._crashes) - 3, 0))

    def _reach_worker(self) -> Link | None:
        """The running worker, or a new one. None if new ones keep dying before they serve."""
        starts = looks = 0
        while self._runtime.folder.exists():
            try:
                link = Link.dial(self._runtime, "status")
            except TimeoutError:
                self._kill_worker()
                continue
            if link and link.welcome.state == "ready":
                return link
            if link:
                link.close()
            elif (lock := try_lock(self._runtime.worker_lock)) is not None:
                if (starts := starts + 1) > _MOST_FAILED_STARTS:
                    break
                if self._worker:
                    self._worker.wait()
                self._worker = spawn(self._runtime, sys.executable, "worker", lock)
                os.close(lock)
                looks = 0
            elif (looks := looks + 1) > _LOOKS_UNTIL_HUNG:
                self._kill_worker()
            time.sleep(_LOOK_SECONDS)
        logging.error("Cannot start a worker")
        return None

    def _watch(self, link: Link) -> Retiring:
        culprit = self._suspect if self._suspect in self._sessions else None
        handover = Supervise(os.getpid(), self._sessions, len(self._crashes) >= 2, culprit)
        link.send(handover, _PING_SECONDS * _PINGS_UNTIL_HUNG)
        logging.info("Supervising worker %d", link.welcome.pid)
        self._suspect = None
        unanswered = 0
        while True:
            try:
                session, event = link.receive(_PING_SECONDS)
            except TimeoutError:
                if (unanswered := unanswered + 1) > _PINGS_UNTIL_HUNG:
                    raise
                link.send(Ping())
                continue
            unanswered = 0
            match event:
                case Hosted(launch=None):
                    self._sessions.pop(session, None)
                case Hosted(launch=Launch() as launch):
                    self._sessions[session] = launch
                case Suspected():
                    self._suspect = session
                case Retiring():
                    return event

    def _kill_worker(self) -> None:
        logging.warning("The worker hangs; killing it")
        if pid := self._runtime.holder_of(self._runtime.worker_lock):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def supervise_in_foreground(runtime: Runtime, lock: int) -> bool:
    log_to_stderr("supervisor")
    sign_lock(lock, os.getpid())
    return Supervisor(runtime, lock, {}).run()


def main() -> None:
    lock = begin_program("supervisor")
    try:
        sessions = msgspec.json.decode(sys.stdin.buffer.read(), type=dict[str, Launch])
    except msgspec.DecodeError as error:
        logging.warning("Cannot resume the sessions of the last build: %s", error)
        sessions = {}
    Supervisor(Runtime(Paths(os.environ)), lock, sessions).run()
