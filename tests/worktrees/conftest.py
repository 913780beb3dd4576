from pathlib import Path

import pytest

from roost.app.config.schema import Worktrees
from roost.app.repo.checkout import Checkout
from roost.app.repo.creation import open_worktree
from tests.kit.folder import Folder
from tests.worktrees.kit import SESSION


@pytest.fixture
def repo(repo):
    """The project, with one commit."""
    repo.write("app.py", "print('one')\n")
    repo.write(".gitignore", ".env\n*.db\nnode_modules/\n")
    repo.commit()
    return repo


@pytest.fixture
def launch(machine, repo):
    return machine.launch()


@pytest.fixture
def checkout(repo, launch):
    return Checkout.at(repo.path, launch)


@pytest.fixture
def make(repo, launch):
    """Opens a worktree as `-w` does, and gives it with its folder."""

    async def make(name="fix", purpose="asked", **settings):
        worktree = await open_worktree(
            repo.path, name, purpose, SESSION, launch, Worktrees(**settings)
        )
        return worktree, Folder(Path(worktree.path))

    return make


@pytest.fixture
def origin(repo, home):
    """Somebody else's clone of the project's remote."""
    home.git("clone", "--bare", "project", "remote.git")
    home.git("clone", "remote.git", "theirs")
    repo.git("remote", "add", "origin", str(home / "remote.git"))
    return Folder(home / "theirs")
