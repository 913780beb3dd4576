import logging
import os
import sys

from roost.app.config.runtime import sign_lock
from roost.app.protocol.text import printable


class _Formatter(logging.Formatter):
    """An error may quote a file's name or a server's words, and the log is read in a terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def log_to_stderr(name: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(f"%(asctime)s {name}[%(process)d] %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    # The HTTP library would log every request.
    logging.getLogger("httpx2").setLevel(logging.WARNING)


def begin_program(name: str) -> int:
    """Set up one of the service's two programs, and give the lock that it was started with."""
    log_to_stderr(name)
    lock = int(sys.argv[1])
    os.set_inheritable(lock, False)
    # Whoever started it may not live to do so.
    sign_lock(lock, os.getpid())
    return lock
