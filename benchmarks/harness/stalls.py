"""The stalls of a worker whose loop is watched."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from roost.app.config.files import try_lock

_WORTH_EXPLAINING = float(os.environ.get("BENCH_STALL_MS", 20)) / 1000


class Stalls:
    def __init__(self, machine):
        self._machine, self._seen = machine, []
        self._report = machine.home.write("stalls.jsonl", "").open()

    def start_worker(self):
        """The service must not be running yet."""
        machine, program = self._machine, Path(__file__).with_name("watched_worker.py")
        machine.runtime.prepare()
        lock = try_lock(machine.runtime.worker_lock)
        worker = subprocess.Popen(
            [sys.executable, "-P", program, str(lock), self._report.name],
            cwd="/",
            env={name: machine.env[name] for name in ("HOME", "PATH")} | {"MALLOC_ARENA_MAX": "1"},
            stderr=machine.home.write("worker.log", "").open("w"),
            pass_fds=[lock],
        )
        os.pwrite(lock, str(worker.pid).encode(), 0)
        os.close(lock)
        self.pid = worker.pid

    def blame(self, stage):
        """For the stalls since the last call. Long ones are printed, with where each thread was."""
        time.sleep(0.05)  # A stall is reported when it ends.
        for stall in map(json.loads, self._report.readlines()):
            self._seen.append(stall)
            if stall["late"] > _WORTH_EXPLAINING:
                _explain(f"{stage} (an import)" if stall["is_import"] else stage, stall)

    def figures(self, subject):
        """Zero means that none was long enough for the watch to record."""

        def longest(measure, *, is_import):
            alike = (stall for stall in self._seen if stall["is_import"] == is_import)
            return max((stall[measure] for stall in alike), default=0) * 1000

        assert self._machine.service.pid == self.pid, "The watched worker was replaced."
        return {
            f"{subject}: longest hold on the loop (ms)": longest("held", is_import=False),
            f"{subject}: longest delay of any cause (ms)": longest("late", is_import=False),
            f"{subject}: longest hold by an import (ms)": longest("held", is_import=True),
        }


def _explain(stage, stall):
    kinds = ("late", "held", "own", "collecting")
    times = ", ".join(f"{kind} {stall[kind] * 1000:.0f} ms" for kind in kinds)
    places = "".join(f"\n    {place}" for place, _ in Counter(stall["places"]).most_common(3))
    print(f"  {stage}: {times}{places}", file=sys.stderr)
