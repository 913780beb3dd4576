"""Slash commands, written once for every front end. Every module here registers its own."""

from roost.app.client.commands.registry import all_commands

__all__ = ["all_commands"]
