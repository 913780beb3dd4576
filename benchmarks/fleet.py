"""What a fleet of background sessions costs."""

import json
import os
import signal
import statistics
import time

import psutil

from benchmarks.scenarios import cpu_seconds, scenario, warm_up
from roost.app.protocol.topics.fleet import Dispatch
from tests.kit import eventually, say
from tests.kit.service import watching

_SESSIONS = 25
_SECONDS = 20


def service_processes(machine):
    supervisor = psutil.Process(machine.service.supervisor)
    return [supervisor, *supervisor.children(recursive=True)]


def cost_of(machine):
    """CPU in percent of a core, and PSS in MiB."""
    group = service_processes(machine)
    before = cpu_seconds(group)
    time.sleep(_SECONDS)
    cpu = (cpu_seconds(group) - before) * 100 / _SECONDS
    return cpu, sum(process.memory_full_info().pss for process in group) / 2**20


def slow_reply(_):
    return say("The cache is keyed by path alone. " * 200, pace=5, chunk=4)


def list_time(machine, expected):
    def once():
        began = time.monotonic()
        output = machine.run("agents", "--json").stdout
        took = time.monotonic() - began
        assert len(json.loads(output)) == expected
        return took * 1000

    return statistics.median(once() for _ in range(11))


def dispatch_many(machine, count):
    with watching(machine) as me:
        for number in range(count):
            me.request(Dispatch(me.launch(), f"task {number}"))


@scenario
def fleet(machine):
    warm_up(machine)
    model, starts = machine.model, []
    model.will(*[slow_reply] * _SESSIONS * 2)
    for number in range(_SESSIONS):
        began = time.monotonic()
        assert machine.run("--bg", f"task {number}").returncode == 0
        eventually(lambda number=number: len(model.requests) > number)
        starts.append(model.requests[number].arrived - began)
    time.sleep(8)
    cpu, memory = cost_of(machine)
    listing = list_time(machine, _SESSIONS)
    assert machine.run("logs", "task 0").stdout.count("path alone") > 10

    killed = time.monotonic()
    os.kill(machine.service.pid, signal.SIGKILL)
    eventually(lambda: len(model.requests) == 2 * _SESSIONS)
    return {
        "25 sessions at 5 tokens/s: memory, PSS (MiB)": memory,
        "25 sessions at 5 tokens/s: CPU (% of a core)": cpu,
        "--bg to first request, warm (ms)": statistics.median(starts) * 1000,
        "agents --json, 25 sessions (ms)": listing,
        "kill -9 on the worker until all 25 ask again (ms)": (model.last.arrived - killed) * 1000,
    }


@scenario
def resting(machine):
    warm_up(machine)
    machine.model.will(*[say("Done.")] * 200)
    dispatch_many(machine, 200)
    with watching(machine) as me:
        me.until(lambda: [row.state for row in me.rows.values()] == ["done"] * 200)
        time.sleep(2)
        cpu, memory = cost_of(machine)
    return {
        "200 idle sessions: CPU (% of a core)": cpu,
        "200 idle sessions: memory, PSS (MiB)": memory,
        "agents --json, 200 sessions (ms)": list_time(machine, 200),
    }
