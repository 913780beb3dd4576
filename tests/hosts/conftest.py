from contextlib import asynccontextmanager

import pytest

from roost.app.client.opening import TheList
from roost.app.desktop.app import Desktop
from tests.kit.hosts import other_machine
from tests.kit.lister import Lister
from tests.kit.story import at


@pytest.fixture
def devbox(tmp_path, model):
    machine = other_machine(tmp_path / "devbox", model)
    with machine.shared_engine():
        yield machine
    machine.shut_down()


@asynccontextmanager
async def listing(machine, size=(96, 30)):
    launch = machine.launch()
    async with at(Desktop(launch, TheList()), size, Lister) as me:
        await me.in_list()
        yield me
