"""Opening a large diff in the changes pane, and moving through it."""

from pathlib import Path

from benchmarks.scenarios import SIZE, scenario
from benchmarks.switching import figures, timed
from tests.kit import say
from tests.kit.service import watching

_LINES_PER_FILE = 250
_CHANGES = "\x1bc"


def source(name, verb):
    lines = (
        f'{name}_{n} = {verb}("{name}", limit={n})  # Step {n}.\n' for n in range(_LINES_PER_FILE)
    )
    return "".join(lines)


def opening(machine, lines):
    repo, names = machine.repo, [f"part{n:03}" for n in range(lines // _LINES_PER_FILE // 2)]
    for name in names:
        repo.write(f"{name}.py", source(name, "fetch"))
    repo.git("add", ".")
    repo.git("commit", "-m", "Start")
    with watching(machine) as fleet:
        machine.model.will(say("Rewritten."))
        row = fleet.sees(fleet.dispatch("rewrite it all", "-w", "all"), state="done")
    for name in names:
        Path(row.worktree, f"{name}.py").write_text(source(name, "load"))
    with machine.terminal("attach", row.id, size=SIZE) as terminal:
        terminal.see("Rewritten.", "context")
        openings = []
        for _ in range(6):
            openings.append(timed(terminal, _CHANGES, "part000_9"))
            timed(terminal, "q", "context")
        timed(terminal, _CHANGES, "part000_9")
        files = [timed(terminal, "\t", f"{name}_9") for name in names[1:6]]
    return {
        **figures(f"{lines:,} lines: the first opening", openings[:1]),
        **figures(f"{lines:,} lines: later openings", openings[1:]),
        **figures(f"{lines:,} lines: to the next file", files),
    }


@scenario
def diff_5000(machine):
    return opening(machine, 5_000)


@scenario
def diff_50000(machine):
    return opening(machine, 50_000)
