"""Slash commands, written once for every front end. Every module here registers its own."""

from roost.app.client.commands.registry import COMMANDS, enter
from roost.app.config.imports import import_all

__all__ = ["COMMANDS", "enter"]

import_all(__name__)
