from contextlib import asynccontextmanager

import pytest

from roost.app.client.opening import TheList
from roost.app.desktop.app import Desktop
from tests.kit import say
from tests.kit.lister import Lister
from tests.kit.service import watching
from tests.kit.story import at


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
    """`roost agents`, in this process."""

    @asynccontextmanager
    async def open_list(*arguments, size=(90, 30), opening=None):
        desktop = Desktop(fleet.launch(*arguments), opening or TheList())
        async with at(desktop, size, Lister) as me:
            await me.until(lambda: desktop.main and desktop.focused)
            yield me

    return open_list
