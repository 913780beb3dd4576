"""Timing the stages of a scenario on a worker whose loop is watched."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.harness import usage
from roost.app.config.files import try_lock
from roost.app.protocol.topics.fleet import Reply
from tests.kit import eventually, say
from tests.kit.service import watching

_WORTH_EXPLAINING = 0.02
_PATIENCE = 600


class Stages:
    """Starts the worker, so the service must not be running yet."""

    def __init__(self, machine, subject):
        self.machine, self._subject = machine, subject
        self._times, self._stalls = {}, []
        self._report = machine.home.write("stalls.jsonl", "").open()
        with self("start the worker and finish a turn"):
            self._start_worker()
            machine.model.will(say("Warm."))
            with watching(machine) as me:
                me.sees(me.dispatch("hello", "-n", "warm"), state="done")
        machine.model.requests.clear()

    def _start_worker(self):
        runtime, program = self.machine.runtime, Path(__file__).with_name("watched_worker.py")
        runtime.prepare()
        lock = try_lock(runtime.worker_lock)
        worker = subprocess.Popen(
            [sys.executable, "-P", program, str(lock), self._report.name],
            cwd="/",
            env={name: self.machine.env[name] for name in ("HOME", "PATH")},
            stderr=self.machine.home.write("worker.log", "").open("w"),
            pass_fds=[lock],
        )
        os.pwrite(lock, str(worker.pid).encode(), 0)
        os.close(lock)
        self.worker = psutil.Process(worker.pid)

    @contextmanager
    def __call__(self, name):
        began = time.monotonic()
        yield
        self._times[f"{self._subject}: {name} (ms)"] = (time.monotonic() - began) * 1000
        time.sleep(0.05)  # A stall is reported when it ends.
        for stall in map(json.loads, self._report.readlines()):
            self._stalls.append(stall)
            if stall["late"] > _WORTH_EXPLAINING and not stall["is_import"]:
                _explain(name, stall)

    def command(self, name, *arguments):
        """A stage that is one shell command. Gives its output."""
        with self(name):
            done = self.machine.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def turn(self, name, me, row, *steps):
        """A stage that is one turn of a row. Gives the results of its calls."""
        model, ended = self.machine.model, me.sees(row, state="done").ended
        model.will(*steps, say("Done."))
        with self(name):
            me.request(Reply(row.id, "go on", me.launch()))
            self.until(lambda: me.listen()[row.id].ended not in (None, ended))
        assert me.rows[row.id].state == "done", me.rows[row.id].detail
        results = model.last.results[-len(steps) :] if steps else []
        assert not any(result.get("is_error") for result in results), results
        return [result["content"] for result in results]

    def until(self, condition):
        return eventually(condition, patience=_PATIENCE)

    def figures(self):
        def longest(measure, *, is_import):
            alike = (stall for stall in self._stalls if stall["is_import"] == is_import)
            return max((stall[measure] for stall in alike), default=0) * 1000

        peak = usage.peak_mib(self.worker.pid)
        return self._times | {
            f"{self._subject}: longest hold on the loop (ms)": longest("held", is_import=False),
            f"{self._subject}: longest delay of any cause (ms)": longest("late", is_import=False),
            f"{self._subject}: longest hold by an import (ms)": longest("held", is_import=True),
            f"{self._subject}: the worker's peak memory, RSS (MiB)": peak,
        }


def _explain(stage, stall):
    times = ", ".join(f"{key} {stall[key] * 1000:.0f} ms" for key in ("late", "held", "collecting"))
    places = "".join(f"\n    {place}" for place, _ in Counter(stall["places"]).most_common(3))
    print(f"  {stage}: {times}{places}", file=sys.stderr)
