"""What scenarios are written with.

A scenario takes a machine, checks that the work was really done, and gives its figures by name:
each a number or a list of samples, with the unit in brackets at the end of the name.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.harness.rig import SIZE
from tests.kit import eventually, say


@dataclass(frozen=True)
class Scenario:
    function: Callable
    runs: int
    is_compared: bool


SCENARIOS = {}


def scenario(function, runs=1, is_compared=False):
    SCENARIOS[function.__name__] = Scenario(function, runs, is_compared)
    return function


def compared(runs):
    """For a scenario that treats the program as a black box, and so runs on the peer too."""
    return partial(scenario, runs=runs, is_compared=True)


def submit(terminal, text):
    """Gives when Enter was pressed: apart from the text, or the two would pass for a paste."""
    terminal.type(text)
    time.sleep(0.25)
    pressed = time.monotonic()
    terminal.type("\r")
    return pressed


def leave(terminal):
    submit(terminal, "/exit")
    assert terminal.wait() == 0


def warm_up(machine):
    """Leave everything as it is after any first use: for Roost, with the service running."""
    machine.model.will(say("Warm."))
    with machine.terminal("hello", size=SIZE) as terminal:
        terminal.see("Warm.")
        leave(terminal)
    machine.model.requests.clear()


def cpu_seconds(group):
    return sum(process.cpu_times().user + process.cpu_times().system for process in group)


def arrival(terminal, text, start=0):
    """When `text` first reached the terminal, looking from chunk number `start`."""
    return eventually(
        lambda: next((at for at, data in terminal.chunks[start:] if text.encode() in data), None)
    )
