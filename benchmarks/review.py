"""Opening a large diff in the changes pane, and moving through it."""

from pathlib import Path

from benchmarks import world
from benchmarks.keys import (
    answer_ms,
)
from benchmarks.scenarios import scenario
from tests.kit import say
from tests.kit.service import watching

_CHANGES = "\x1bc"
_LINES_CHANGED_PER_FILE = 500


def opening(machine, lines):
    names = [f"part{n:03}" for n in range(lines // _LINES_CHANGED_PER_FILE)]
    machine.repo.commit(**{f"{name}.py": world.source(name, "fetch") for name in names})
    with watching(machine) as fleet:
        machine.model.will(say("Rewritten."))
        row = fleet.sees(fleet.dispatch("rewrite it all", "-w", "all"), state="done")
    for name in names:
        Path(row.worktree, f"{name}.py").write_text(world.source(name, "load"))
    with machine.terminal("attach", row.id) as terminal:
        terminal.see("Rewritten.", "context")
        openings = []
        for _ in range(6):
            openings.append(answer_ms(terminal, _CHANGES, "part000_9"))
            answer_ms(terminal, "q", "context")
        answer_ms(terminal, _CHANGES, "part000_9")
        files = [answer_ms(terminal, "\t", f"{name}_9") for name in names[1:6]]
    return {
        f"{lines:,} lines: the first opening (ms)": openings[0],
        f"{lines:,} lines: later openings (ms)": openings[1:],
        f"{lines:,} lines: to the next file (ms)": files,
    }


@scenario
def diff_5000(machine):
    return opening(machine, 5_000)


@scenario
def diff_50000(machine):
    return opening(machine, 50_000)
