"""Slash commands, written once for every front end. Importing a module registers its own."""

from roost.app.client.commands import general, model
from roost.app.client.commands.registry import COMMANDS, enter

__all__ = ["COMMANDS", "enter", "general", "model"]
