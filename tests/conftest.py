import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from pytest_textual_snapshot import SVGImageExtension

from tests.kit.fake_model import FakeModel
from tests.kit.machine import Machine
from tests.kit.service import watching
from tests.kit.stylesheets import parse_stylesheets_once
from tests.kit.systems import IS_MAC

if IS_MAC:
    # Its usual temporary folder has too long a name for a socket.
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/tmp")

UNTIMED = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("seeded", UNTIMED, derandomize=True)
settings.register_profile("long", UNTIMED, derandomize=False, max_examples=5000)
settings.load_profile("seeded")

parse_stylesheets_once()
SVGImageExtension.file_extension = "svg"
SVGImageExtension.dirname = classmethod(
    lambda cls, *, test_location: str(
        Path(__file__).parents[1] / "snapshots" / test_location.basename
    )
)


def pytest_addoption(parser):
    parser.addoption("--roost-command", help="an installed `roost` for test_install.py to run")


def pytest_itemcollected(item):
    if "snap_compare" in item.fixturenames:
        item.add_marker("recorded")


def pytest_collection_finish():
    """Everything is imported by now, and collecting garbage among that is a tenth of the run."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def nothing_of_the_developers(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE_", "ROOST_", "GIT_", "NO_COLOR")):
            monkeypatch.delenv(name)


@pytest.fixture
def model():
    with FakeModel() as model:
        yield model
    assert model.rejections == [], "The API would have refused a request."


@pytest.fixture
def machine(tmp_path, model):
    """Nothing is running yet, so Roost starts its real background service."""
    machine = Machine(tmp_path, model)
    yield machine
    machine.shut_down()


@pytest.fixture
def roost(machine):
    """The engine is already running."""
    with machine.shared_engine():
        yield machine


@pytest.fixture
def repo(machine):
    return machine.repo


@pytest.fixture
def home(machine):
    return machine.home


@pytest.fixture
def me(roost, repo):
    """A client with no screen."""
    with watching(roost) as watcher:
        yield watcher
