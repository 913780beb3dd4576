import logging
import os
import sys

from roost.app.config.runtime import sign_lock


def log_to_stderr(name: str) -> None:
    logging.basicConfig(level=logging.INFO, format=f"%(asctime)s {name}[%(process)d] %(message)s")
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
