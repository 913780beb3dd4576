"""What scenarios are written with.

A scenario takes a machine, checks that the work was really done, and gives its figures by name:
each a number or a list of samples, with the unit in brackets at the end of the name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.keys import leave
from tests.kit import say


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


def warm_up(machine):
    """Leave everything as it is after any first use: for Roost, with the service running."""
    machine.model.will(say("Warm."))
    with machine.terminal("hello") as terminal:
        terminal.see("Warm.")
        leave(terminal)
    machine.model.requests.clear()
