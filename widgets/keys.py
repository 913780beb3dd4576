import re

from textual.binding import Binding, BindingType

from roost.keymaps.actions import ACTIONS, Context


def bindings(*contexts: Context, priority: bool = False) -> list[BindingType]:
    """The action `chat:cycleMode` is handled by a method named `action_chat_cycle_mode`."""
    return [
        Binding(
            action.keys.replace(" ", ","),
            re.sub(r":|(?=[A-Z])", "_", action.name).lower(),
            action.description,
            show=False,
            priority=priority,
        )
        for action in ACTIONS
        if action.context in contexts
    ]
