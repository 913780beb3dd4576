"""CPU and memory of every process that this one started, daemons included."""

import ctypes
import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """A daemon stays a descendant when its parent exits."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _each(measure):
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess, OSError):
            yield measure(process)


def _cpu_of(process):
    # What clock_getcpuclockid(3) gives. /proc counts in 10 ms, too coarse for an idle program.
    own, times = time.clock_gettime(~process.pid << 3 | 2), process.cpu_times()
    return own + times.children_user + times.children_system


def cpu_seconds():
    ended = os.times()
    return ended.children_user + ended.children_system + sum(_each(_cpu_of))


def cpu_percent(seconds):
    before, began = cpu_seconds(), time.monotonic()
    time.sleep(seconds)
    return (cpu_seconds() - before) * 100 / (time.monotonic() - began)


def memory_mib():
    return sum(_each(lambda process: process.memory_full_info().pss)) / 2**20


def peak_mib(pid):
    """The most that has been resident."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def is_anything_running():
    return any(_each(lambda process: process.status() != psutil.STATUS_ZOMBIE))


def settle(below=10, seconds=0.15):
    """Wait out what a step left running, such as the start of a spare process: 5 s at most."""
    for _ in range(round(5 / seconds)):
        if cpu_percent(seconds) < below:
            return
