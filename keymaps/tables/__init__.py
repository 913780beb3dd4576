"""The default keys. Each module has `KEYMAPS`, and the help lists them in this order."""

from importlib import import_module

from roost.keymaps.table import Keymap

_AREAS = (
    "chat",
    "voice",
    "editing",
    "screen",
    "tasks",
    "reading",
    "agents",
    "review",
    "dialogs",
    "pickers",
    "permissions",
    "extensions",
    "plugins",
    "conversations",
)

KEYMAPS: list[Keymap] = [
    keymap for area in _AREAS for keymap in import_module(f"{__name__}.{area}").KEYMAPS
]
