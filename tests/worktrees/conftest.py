import pytest

from roost.app.config.launch import Flags, Launch
from roost.app.repo.checkout import Checkout


@pytest.fixture
def repo(repo):
    """The project, with one commit."""
    repo.write("app.py", "print('one')\n")
    repo.write(".gitignore", ".env\n*.db\nnode_modules/\n")
    repo.git("add", ".")
    repo.git("commit", "-m", "Start")
    return repo


@pytest.fixture
def launch(machine, repo):
    return Launch.of(repo.path, machine.env, Flags(), interactive=True)


@pytest.fixture
def checkout(repo, launch):
    return Checkout.at(repo.path, launch)
