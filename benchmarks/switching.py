"""Moving between sessions, and what a screen that lists twenty costs at rest."""

import statistics
import time

import psutil

from benchmarks.scenarios import SIZE, arrival, cpu_seconds, scenario
from tests.kit import call, say
from tests.kit.service import watching

_SESSIONS = 20
_IDLE_SECONDS = 10
_DOWN, _RIGHT, _LEFT = "\x1b[B", "\x1b[C", "\x1b[D"


def timed(terminal, key, text):
    """Milliseconds until `text` is drawn, and of the screen's CPU until all has settled."""
    spent = cpu_seconds(client := [psutil.Process(terminal.process.pid)])
    start, began = len(terminal.chunks), time.monotonic()
    terminal.type(key)
    took = arrival(terminal, text, start) - began
    time.sleep(0.4)
    return took * 1000, (cpu_seconds(client) - spent) * 1000


def figures(name, timings):
    took, spent = zip(*timings, strict=True)
    return {f"{name} (ms)": took, f"{name}, the screen's CPU (ms)": statistics.mean(spent)}


@scenario
def switching(machine):
    with watching(machine) as fleet:
        for n in range(_SESSIONS):
            machine.model.will(say("A paragraph of the reply.\n\n" * 50 + f"Result-{n}."))
            fleet.sees(fleet.dispatch(f"task {n}"), state="done")
        machine.model.will(call("Bash", command="mkfifo asked"))
        fleet.sees(fleet.dispatch("ask me"), state="blocked")
    last = _SESSIONS - 1
    with machine.terminal("agents", size=SIZE) as terminal:
        terminal.see("Run this command?")
        terminal.type(_DOWN * 2)
        terminal.see(f"Result-{last}.")
        previews = [timed(terminal, _DOWN, f"Result-{last - n}.") for n in range(1, 10)]
        entries = [
            (timed(terminal, _RIGHT, "context"), timed(terminal, _LEFT, "peek")) for _ in "12345"
        ]
        client = [psutil.Process(terminal.process.pid)]
        time.sleep(1)
        before = cpu_seconds(client)
        time.sleep(_IDLE_SECONDS)
        idle = (cpu_seconds(client) - before) * 100 / _IDLE_SECONDS
    return {
        **figures("Switch: `↓` to a session not seen before", previews),
        **figures("Switch: `→` into a session", [into for into, _ in entries]),
        **figures("Switch: `←` to the list", [back for _, back in entries]),
        f"The screen's CPU at rest, listing {_SESSIONS + 1} sessions (%)": idle,
    }
