"""Runs the module of one of the service's two programs, loaded as leanly as a command is."""

import sys
from importlib import import_module

from roost.app.config.imports import long_lived_objects
from roost.app.config.postponing import postpone_imports

if __name__ == "__main__":
    postpone_imports()
    with long_lived_objects():
        program = import_module(sys.argv.pop(1))
    program.main()
