"""Whether thousands of stored conversations slow anything else."""

from benchmarks import world
from benchmarks.keys import (
    leave,
)
from benchmarks.scenarios import scenario, warm_up
from benchmarks.starting import print_once
from tests.kit import say
from tests.kit.history import store_conversation


def _launch(machine, *arguments, showing=""):
    with machine.terminal(*arguments) as terminal:
        shown = terminal.first_showed(machine.contender.ready, showing)
        leave(terminal)
    return (shown - terminal.launched) * 1000


def _continue(machine):
    store_conversation(machine, messages=40)
    return _launch(machine, "--continue", showing="Answer 9")


_EVERYDAY = {
    "launch to the full screen": _launch,
    "`--continue`": _continue,
    "`-p`": print_once,
    "`--bg`": lambda machine: machine.dispatch("task", say("Done.")),
    "`agents --json`": lambda machine: machine.timed("agents", "--json")[0],
}


@scenario
def stored_5000(machine):
    """Everyday commands, in turn on this machine and on one with no past."""
    world.store_conversations(machine, 5000)
    with machine.another("new") as new:
        warm_up(machine)
        warm_up(new)
        return {
            f"Time with 5,000 stored sessions over time with none: {name} (×)": [
                measure(machine) / measure(new) for _ in range(5)
            ]
            for name, measure in _EVERYDAY.items()
        }
