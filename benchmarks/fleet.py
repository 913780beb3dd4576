"""What a fleet of background sessions costs."""

import json
import os
import signal
import time
from itertools import islice

from benchmarks.harness import usage
from benchmarks.keys import echo, percentiles
from benchmarks.scenarios import compared, scenario, warm_up
from roost.app.protocol.topics.fleet import Dispatch
from tests.kit import eventually, say
from tests.kit.service import watching

_SESSIONS = 25
_SECONDS = 15
_PARAGRAPH = "The cache is keyed by path alone. " * 3 + "\n\n"


def slow_reply(_):
    return say(_PARAGRAPH * 100, pace=5, chunk=4)


def list_times(machine, expected):
    timings = [machine.timed("agents", "--json") for _ in range(7)]
    assert all(len(json.loads(output)) == expected for _, output in timings)
    return [took for took, _ in timings]


def dispatch_many(machine, count):
    with watching(machine) as me:
        for number in range(count):
            me.request(Dispatch(me.launch(), f"task {number}"))


def _check_all_stream(machine, count):
    rows = json.loads(machine.timed("agents", "--json")[1])
    assert [row["state"] for row in rows] == ["working"] * count, rows
    assert len(machine.model.requests) == count and not machine.model.rejections
    assert "keyed" in machine.timed("logs", rows[0]["id"])[1]


@compared(runs=1)
def fleet(machine):
    starts = []
    for number in range(_SESSIONS):
        starts.append(machine.dispatch(f"task {number}", slow_reply))
        usage.settle(below=60)
    time.sleep(5)
    cpu, memory = usage.cpu_percent(_SECONDS), usage.memory_mib()
    listing = list_times(machine, _SESSIONS)
    _check_all_stream(machine, _SESSIONS)
    return {
        "Memory, 25 background sessions each streaming 5 tokens/s (MiB)": memory,
        "CPU of the same (%)": cpu,
        "`--bg` to first request, warm (ms)": starts[1:],  # The first starts the service.
        "`agents --json`, 25 sessions (ms)": listing,
    }


@scenario
def live_200(machine):
    warm_up(machine)
    machine.model.will(*[slow_reply] * 200)
    dispatch_many(machine, 200)
    eventually(lambda: len(machine.model.requests) == 200, patience=120)
    with machine.terminal("agents") as terminal:
        terminal.see("200 working")
        echoes = list(islice(echo(terminal), 150))
        cpu, memory = usage.cpu_percent(3), usage.memory_mib()
    _check_all_stream(machine, 200)
    name = "200 sessions at 5 tokens/s, listed on screen"
    return {
        f"{name}: memory (MiB)": memory,
        f"{name}: CPU (%)": cpu,
        **percentiles(f"{name}: key echo", echoes),
    }


@scenario
def recovering(machine):
    warm_up(machine)
    model = machine.model
    model.will(*[slow_reply] * _SESSIONS * 2)
    dispatch_many(machine, _SESSIONS)
    eventually(lambda: len(model.requests) == _SESSIONS)
    time.sleep(8)
    killed = time.monotonic()
    os.kill(machine.service.pid, signal.SIGKILL)
    eventually(lambda: len(model.requests) == 2 * _SESSIONS)
    took = (model.last.arrived - killed) * 1000
    return {"`kill -9` on the worker until all 25 ask again (ms)": took}


@scenario
def resting(machine):
    warm_up(machine)
    machine.model.will(*[say("Done.")] * 200)
    dispatch_many(machine, 200)
    with watching(machine) as me:
        me.until(lambda: [row.state for row in me.rows.values()] == ["done"] * 200)
        time.sleep(2)
        cpu, memory = usage.cpu_percent(_SECONDS), usage.memory_mib()
    return {
        "200 idle sessions: CPU (%)": cpu,
        "200 idle sessions: memory (MiB)": memory,
        "`agents --json`, 200 sessions (ms)": list_times(machine, 200),
    }
