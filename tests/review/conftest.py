from contextlib import asynccontextmanager

import pytest

from roost.app.client.inbox import picker
from roost.app.client.opening import TheList
from roost.app.desktop.app import Desktop
from tests.kit.lister import Lister
from tests.kit.story import at
from tests.landing.conftest import repo, task  # noqa: F401


@pytest.fixture
def desk(me, monkeypatch):
    monkeypatch.setattr(picker, "_SECONDS_TO_SEE", 0)

    @asynccontextmanager
    async def open_list(*arguments, size=(90, 30)):
        async with at(Desktop(me.launch(*arguments), TheList()), size, Lister) as user:
            await user.in_list()
            yield user

    return open_list
