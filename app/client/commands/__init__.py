"""Slash commands, written once for every front end. A new one is a function in a module listed here."""

from roost.app.client.commands import general, model
from roost.app.client.commands.registry import COMMANDS, enter

__all__ = ["COMMANDS", "enter", "general", "model"]
