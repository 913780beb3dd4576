"""The one table of actions behind the key bindings, the hints on screen and the help."""

from typing import Literal, NamedTuple

Context = Literal["Global", "Chat", "Scroll", "Confirmation"]


class Action(NamedTuple):
    context: Context
    name: str
    keys: str
    """Separated by spaces. The first works in every terminal, and is the one that hints show."""
    description: str


ACTIONS = (
    Action("Chat", "chat:submit", "enter", "Send, or queue during a turn"),
    Action("Chat", "chat:newline", "ctrl+j shift+enter alt+enter", "New line; so is \\ then enter"),
    Action("Chat", "chat:cancel", "escape", "Interrupt the turn"),
    Action("Chat", "chat:cycleMode", "shift+tab", "Switch between manual mode and accept edits"),
    Action("Chat", "chat:undo", "ctrl+underscore", "Undo in the prompt"),
    Action("Chat", "history:previous", "up", "Previous prompt, from the first row"),
    Action("Chat", "history:next", "down", "Next prompt, from the last row"),
    Action("Chat", "app:help", "?", "This help, on an empty prompt"),
    Action("Global", "app:interrupt", "ctrl+c", "Interrupt, or clear the prompt; twice to quit"),
    Action("Global", "app:exit", "ctrl+d", "Twice on an empty prompt: quit"),
    Action("Global", "app:toggleTranscript", "ctrl+o", "Unfold or fold thinking and tool calls"),
    Action("Global", "app:suspend", "ctrl+z", "Suspend the screen; the session goes on"),
    Action("Scroll", "scroll:pageUp", "pageup", "Scroll up"),
    Action("Scroll", "scroll:pageDown", "pagedown", "Scroll down"),
    Action("Scroll", "scroll:top", "ctrl+home", "Go to the start"),
    Action("Scroll", "scroll:bottom", "ctrl+end", "Go to the end and follow"),
    Action("Confirmation", "confirm:accept", "enter", "Take the highlighted choice; so do 1 to 9"),
    Action("Confirmation", "confirm:previous", "up", "Previous choice"),
    Action("Confirmation", "confirm:next", "down", "Next choice"),
    Action("Confirmation", "confirm:yes", "y", "Yes"),
    Action("Confirmation", "confirm:no", "n", "No"),
    Action("Confirmation", "confirm:dismiss", "escape", "No, or close"),
    Action("Confirmation", "confirm:nextField", "tab", "Add a comment to Yes or No"),
    Action(
        "Confirmation",
        "confirm:cycleMode",
        "shift+tab",
        "Switch mode; for an edit, this is also Yes",
    ),
    Action(
        "Confirmation", "confirm:toggleExplanation", "ctrl+e", "Have a model explain the command"
    ),
)

_SPELLINGS = {"escape": "esc", "ctrl+underscore": "ctrl+_", "pageup": "pgup", "pagedown": "pgdn"}


def key_for(action: str) -> str:
    """The action's key, as hints spell it."""
    key = next(entry.keys for entry in ACTIONS if entry.name == action).split()[0]
    return _SPELLINGS.get(key, key)
