"""The one table of actions behind the keys, the footer, the help, the palette and the manual."""

from roost.keymaps.bindings import Bindings
from roost.keymaps.tables import KEYMAPS

ACTIONS = {action.name: action for keymap in KEYMAPS for action in keymap.actions}
BINDINGS = Bindings(KEYMAPS)


def key_for(action: str, context: str | None = None) -> str:
    """The key that hints show for an action, which is empty if the user has unbound it."""
    return next(iter(BINDINGS.keys_for(action, context)), "")
