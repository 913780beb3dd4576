from tests.fleet.conftest import me  # noqa: F401
