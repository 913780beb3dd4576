"""Ending what a child process has started."""

import os
import signal
from contextlib import suppress


def kill_group(leader: int) -> None:
    """For a child started in a session of its own. The group may be gone already."""
    # macOS refuses permission when only zombies are left.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
