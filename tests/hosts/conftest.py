from contextlib import asynccontextmanager

import pytest

from roost.app.client.opening import TheList
from roost.app.config.launch import Flags, Launch
from roost.app.desktop.app import Desktop
from tests.agents.conftest import Lister
from tests.kit.hosts import other_machine
from tests.kit.story import at


@pytest.fixture
def devbox(tmp_path, model):
    machine = other_machine(tmp_path / "devbox", model)
    with machine.shared_engine():
        yield machine
    machine.shut_down()


@asynccontextmanager
async def listing(machine, size=(96, 30)):
    launch = Launch.of(machine.directory, machine.env, Flags(), interactive=True)
    async with at(Desktop(launch, TheList()), size, Lister) as me:
        await me.in_list()
        yield me
