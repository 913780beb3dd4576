import pytest

from tests.permissions.kit import Ground


@pytest.fixture
def ground(tmp_path):
    return Ground(tmp_path)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """For tests that change no file."""
    ground = Ground(tmp_path_factory.mktemp("ground"))
    ground.create("a.txt", ".env", "src/a.py", "sub/b.txt", "../outside/secret")
    (ground.project / "sub/way-out.txt").symlink_to(ground.outside / "secret")
    return ground
