import pytest

from tests.kit.hosts import other_machine


@pytest.fixture
def devbox(tmp_path, model):
    machine = other_machine(tmp_path / "devbox", model)
    with machine.shared_engine():
        yield machine
    machine.shut_down()
