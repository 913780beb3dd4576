"""Worktrees, the conflict radar, diffs and landing, in a repository of 20,000 files."""

import time

from benchmarks import world
from benchmarks.scenarios import scenario, warm_up
from tests.kit import call, say
from tests.kit.service import watching

_FILES = 20_000
_SESSIONS = 25


def fill(machine):
    repo = machine.repo
    world.name_the_author(machine)
    for number in range(_FILES):
        repo.write(f"src/{number % 200}/{number}.py", f"value = {number}\n" * 40)
    repo.write("shared.txt", "".join(f"line {number}\n" for number in range(500)))
    repo.commit()


@scenario
def worktrees(machine):
    """Every session edits one shared file, so that each pair has to be merged."""
    fill(machine)
    warm_up(machine)
    figures = {}
    with watching(machine) as me:
        for number in range(_SESSIONS):
            # The last one takes the same line as the first.
            line = number % (_SESSIONS - 1) * 10
            edit = f"sed -i 's/^line {line}$/task {number}/' shared.txt; seq 5000 > {number}.txt"
            machine.model.will(call("Bash", command=edit), say("Done."))
            name, began = f"task-{number}-", time.monotonic()
            row = me.dispatch(name, "-w", name, "-n", name, "--allowedTools", "Bash,Edit")
            figures["Dispatch with a new worktree (ms)"] = (time.monotonic() - began) * 1000
            row = me.sees(row, state="done")
        me.until(lambda: me.rows[row.id].conflicts)
        figures["Radar, from a turn's end, 25 sessions (ms)"] = (time.time() - row.ended) * 1000
    for name, arguments in {
        "roost diff, 5,000 lines": ("diff", "task-1-"),
        "roost diff --json, 5,000 lines": ("diff", "task-1-", "--json"),
        "roost land, first": ("land", "task-1-"),
        "roost land, with a rebase": ("land", "task-2-"),
        "roost rm": ("rm", "task-2-"),
        "roost restore": ("restore", "task-2-"),
    }.items():
        figures[f"{name} (ms)"] = machine.timed(*arguments)[0]
    return figures
