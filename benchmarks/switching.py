"""Moving between sessions, and what a screen that lists twenty costs at rest."""

import time

from benchmarks.harness import usage
from benchmarks.keys import DOWN, LEFT, RIGHT, answer_ms
from benchmarks.scenarios import scenario
from tests.kit import call, say
from tests.kit.service import watching

_SESSIONS = 20
_IDLE_SECONDS = 10


@scenario
def switching(machine):
    with watching(machine) as fleet:
        for n in range(_SESSIONS):
            machine.model.will(say("A paragraph of the reply.\n\n" * 50 + f"Result-{n}."))
            fleet.sees(fleet.dispatch(f"task {n}"), state="done")
        machine.model.will(call("Bash", command="mkfifo asked"))
        fleet.sees(fleet.dispatch("ask me"), state="blocked")
    last = _SESSIONS - 1
    with machine.terminal("agents") as terminal:
        terminal.see("Run this command?")
        terminal.type(DOWN * 2)
        terminal.see(f"Result-{last}.")
        previews = [answer_ms(terminal, DOWN, f"Result-{last - n}.") for n in range(1, 10)]
        entries = [
            (answer_ms(terminal, RIGHT, "context"), answer_ms(terminal, LEFT, "peek"))
            for _ in range(5)
        ]
        time.sleep(1)
        idle = usage.cpu_percent(_IDLE_SECONDS)
    return {
        "Switch: `↓` to a session not seen before (ms)": previews,
        "Switch: `→` into a session (ms)": [into for into, _ in entries],
        "Switch: `←` to the list (ms)": [back for _, back in entries],
        f"CPU at rest, listing {_SESSIONS + 1} sessions (%)": idle,
    }
