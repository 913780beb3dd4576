"""Timing the stages of a scenario on a worker whose loop is watched."""

import time
from contextlib import contextmanager

from benchmarks.harness import usage
from benchmarks.harness.stalls import Stalls
from roost.app.protocol.topics.fleet import Reply
from tests.kit import eventually, say
from tests.kit.service import watching

_PATIENCE = 600


class Stages:
    """Starts the worker, so the service must not be running yet."""

    def __init__(self, machine, subject):
        self.machine, self._subject = machine, subject
        self._times, self._stalls = {}, Stalls(machine)
        with self("start the worker and finish a turn"):
            self._stalls.start_worker()
            machine.model.will(say("Warm."))
            with watching(machine) as me:
                me.sees(me.dispatch("hello", "-n", "warm"), state="done")
        machine.model.requests.clear()

    @contextmanager
    def __call__(self, name):
        began = time.monotonic()
        yield
        self._times[f"{self._subject}: {name} (ms)"] = (time.monotonic() - began) * 1000
        self._stalls.blame(name)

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
        peak = usage.peak_mib(self._stalls.pid)
        memory = {f"{self._subject}: the worker's peak memory, RSS (MiB)": peak}
        return self._times | self._stalls.figures(self._subject) | memory
