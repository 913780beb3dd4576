import pytest

from roost.app.client.inbox import picker
from tests.landing.conftest import repo, task  # noqa: F401


@pytest.fixture
def desk(roost, monkeypatch):
    monkeypatch.setattr(picker, "_SECONDS_TO_SEE", 0)
    return roost.open_list
