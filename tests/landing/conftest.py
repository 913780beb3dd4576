from pathlib import Path

import pytest

from tests.kit import call, say
from tests.kit.folder import Folder
from tests.kit.systems import SED_IN_PLACE

POEM = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def repo(repo, home):
    home.write(".gitconfig", "[user]\nname = Me\nemail = me@example.invalid\n")
    repo.write("poem.txt", POEM)
    repo.write(".gitignore", ".env\n")
    repo.commit()
    return repo


@pytest.fixture
def task(me, model):
    return lambda name, command: finished_task(me, model, name, command)


def finished_task(me, model, name, command):
    """A session that has run a command in its own worktree, and that worktree."""
    model.will(call("Bash", command=command), say("Done."))
    row = me.dispatch(name, "-w", name, "-n", name, "--allowedTools", "Bash,Edit")
    row = me.sees(row, state="done")
    return row, Folder(Path(row.worktree))


def rewrite(number, words):
    return f"{SED_IN_PLACE} 's/^line {number}$/{words}/' poem.txt"
