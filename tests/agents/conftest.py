import pytest

from tests.kit import say
from tests.kit.service import watching


@pytest.fixture
def fleet(roost):
    with watching(roost) as watcher:
        yield watcher


@pytest.fixture
def started(fleet, model):
    """Start a named session, and wait until it has got as far as its script takes it."""

    def start(name, *steps, state="done"):
        asked = len(model.requests)
        model.will(*steps or [say(f"The result of {name}.")])
        row = fleet.dispatch(f"the task of {name}", "--name", name)
        fleet.until(lambda: len(model.requests) > asked)
        return fleet.sees(row, state=state)

    return start


@pytest.fixture
def agents(roost, fleet):
    return roost.open_list
