import asyncio
import os
import shutil
import time

import psutil
import pytest

from tests.kit.systems import IS_MAC, LINUX_PACKAGES

# Generous, because a busy machine can take twenty seconds over the imports of a new worker.
PATIENCE = 60 if os.environ.get("CI") else 20


def _pause(deadline, patience):
    """Looking costs CPU, so look less often the longer it has taken."""
    return min(0.005 + (patience - (deadline - time.monotonic())) / 10, 0.05)


def eventually(condition, describe=lambda: "", patience=PATIENCE):
    """Wait until `condition` gives something true, and return that."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting. {describe()}"
        time.sleep(_pause(deadline, patience))
    return result


async def until(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting. {describe()}"
        await asyncio.sleep(_pause(deadline, PATIENCE))
    return result


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def needs(program):
    """Users without a system package skip the test; CI must have it."""
    if IS_MAC and program in LINUX_PACKAGES:
        pytest.skip(f"{program} is tested only on Linux")
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
