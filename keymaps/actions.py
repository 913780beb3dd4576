"""The one table of actions behind the keys, the footer, the help, the palette and the manual."""

from roost.keymaps.bindings import Bindings
from roost.keymaps.tables import KEYMAPS

ACTIONS = {action.name: action for keymap in KEYMAPS for action in keymap.actions}
BINDINGS = Bindings(KEYMAPS)
_ARROWS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}


def key_for(action: str, context: str | None = None) -> str:
    """The key that hints show for an action, which is empty if the user has unbound it."""
    return next(iter(BINDINGS.keys_for(action, context)), "")


def sign_for(action: str, context: str | None = None) -> str:
    """The same, for the eye: an arrow key is drawn as its arrow."""
    held, plus, key = key_for(action, context).rpartition("+")
    return held + plus + _ARROWS.get(key, key)
