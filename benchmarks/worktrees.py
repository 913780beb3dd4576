"""Worktrees, the conflict radar, diffs and landing, in a repository of 20,000 files."""

import time

from benchmarks.scenarios import scenario, warm_up
from tests.kit import call, say
from tests.kit.service import watching

_FILES = 20_000
_SESSIONS = 25


def fill(machine):
    repo = machine.repo
    machine.home.write(".gitconfig", "[user]\nname = Me\nemail = me@example.invalid\n")
    for number in range(_FILES):
        repo.write(f"src/{number % 200}/{number}.py", f"value = {number}\n" * 40)
    repo.write("shared.txt", "".join(f"line {number}\n" for number in range(500)))
    repo.git("add", ".")
    repo.git("commit", "-m", "Start")


def milliseconds(action):
    began = time.monotonic()
    action()
    return (time.monotonic() - began) * 1000


@scenario
def worktrees(machine):
    """Every session edits one shared file, so that each pair has to be merged."""
    fill(machine)
    warm_up(machine)
    figures, rows = {}, []

    def succeed(*arguments):
        assert machine.run(*arguments).returncode == 0

    with watching(machine) as me:

        def dispatch(name):
            rows.append(me.dispatch(name, "-w", name, "-n", name, "--allowedTools", "Bash,Edit"))

        for number in range(_SESSIONS):
            # The last one takes the same line as the first.
            line = number % (_SESSIONS - 1) * 10
            edit = f"sed -i 's/^line {line}$/task {number}/' shared.txt; seq 5000 > {number}.txt"
            machine.model.will(call("Bash", command=edit), say("Done."))
            start = milliseconds(lambda: dispatch(f"task-{len(rows)}-"))
            row = me.sees(rows[-1], state="done")
        me.until(lambda: me.rows[row.id].conflicts)
        figures["Radar, from a turn's end, 25 sessions (ms)"] = (time.time() - row.ended) * 1000
    figures["Dispatch with a new worktree (ms)"] = start
    for name, arguments in {
        "roost diff, 5,000 lines": ("diff", "task-1-"),
        "roost diff --json, 5,000 lines": ("diff", "task-1-", "--json"),
        "roost land, first": ("land", "task-1-"),
        "roost land, with a rebase": ("land", "task-2-"),
        "roost rm": ("rm", "task-2-"),
        "roost restore": ("restore", "task-2-"),
    }.items():
        figures[f"{name} (ms)"] = milliseconds(lambda a=arguments: succeed(*a))
    return figures
