"""What a table of actions is made of."""

from typing import NamedTuple


class Action(NamedTuple):
    name: str
    keys: str
    """As keybindings.json spells them. ", " separates keys, and a space makes a chord.
    The first works in every terminal, and is the one that hints show."""
    description: str
    hint: str = ""
    """With this word, the footer offers the key."""
    palette: bool = False
    """Whether the command palette lists it."""


class Keymap:
    """Actions that are live together. Several keymaps may share a context."""

    def __init__(self, context: str, title: str, *actions: Action) -> None:
        self.context = context
        self.title = title
        self.actions = actions
