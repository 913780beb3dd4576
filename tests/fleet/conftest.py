import pytest

from tests.kit.service import watching


@pytest.fixture
def me(roost):
    with watching(roost) as watcher:
        yield watcher
