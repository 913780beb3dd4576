import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


def import_all(package: str) -> None:
    """Import each module of a package whose modules register themselves."""
    for file in sorted(os.listdir(import_module(package).__path__[0])):
        if file.endswith(".py") and file != "__init__.py":
            import_module(f"{package}.{file.removesuffix('.py')}")


@contextmanager
def long_lived_objects() -> Iterator[None]:
    """For a large import: the collector never looks at what it creates, then or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
