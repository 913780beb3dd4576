"""Slash commands, written once for every front end. Each module here registers its own."""

from importlib import import_module
from pkgutil import iter_modules

from roost.app.client.commands.registry import COMMANDS, enter

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["COMMANDS", "enter"]
