"""Starting the background service."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from roost.app.config.files import MIB, stamp, try_lock
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime, sign_lock
from roost.app.protocol.wire import line

_LARGEST_LOG = 4 * MIB


def ensure_service(
    runtime: Runtime, sessions: dict[str, Launch] | None = None
) -> "subprocess.Popen[bytes] | None":
    """Start a supervisor unless one holds the lock. Returns at once."""
    runtime.prepare()
    lock = try_lock(runtime.supervisor_lock)
    if lock is None:
        return None
    try:
        return start_supervisor(runtime, lock, sys.executable, sessions or {})
    finally:
        os.close(lock)


def rouse_service(runtime: Runtime) -> None:
    """Only the supervisor can replace the worker, and it may have been suspended."""
    if pid := runtime.holder_of(runtime.supervisor_lock):
        with suppress(OSError):
            os.kill(pid, signal.SIGCONT)


def start_supervisor(
    runtime: Runtime, lock: int, python: str, sessions: dict[str, Launch]
) -> "subprocess.Popen[bytes]":
    """The lock is inherited, so there is no moment at which a rival could take it."""
    process = spawn(runtime, python, "supervisor", lock)
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(line(sessions))
    return process


def spawn(runtime: Runtime, python: str, program: str, lock: int) -> "subprocess.Popen[bytes]":
    """Run one of the service's programs, with nothing of the caller's environment or directory."""
    paths = runtime.paths
    paths.roost.mkdir(0o700, parents=True, exist_ok=True)
    if (written := stamp(paths.daemon_log)) and written[1] > _LARGEST_LOG:
        paths.daemon_log.replace(paths.daemon_log.with_suffix(".log.old"))
    env = {"HOME": str(paths.home), "ROOST_HOME": str(paths.roost), "PYTHONUTF8": "1"}
    # Or glibc keeps a heap for each thread, which gains nothing under Python's lock.
    env["MALLOC_ARENA_MAX"] = "1"
    env |= {
        name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", "TZ") if name in os.environ
    }
    with open(os.open(paths.daemon_log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)) as log:
        sign_lock(lock, 0)
        process = subprocess.Popen(
            [python, "-P", "-m", "roost.app.daemon", f"roost.app.daemon.{program}", str(lock)],
            cwd="/",
            env=env,
            stdin=subprocess.PIPE if program == "supervisor" else subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
            umask=0o077,
        )
    sign_lock(lock, process.pid)
    return process
