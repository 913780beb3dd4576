from roost.keymaps.table import Action, Keymap


def _numbered(modifier: str) -> str:
    return ", ".join(f"{modifier}{number}" for number in range(1, 10))


KEYMAPS = (
    Keymap(
        "Session",
        "In a session",
        Action("session:leave", "left", "On an empty prompt: to the list; the session goes on"),
    ),
    Keymap(
        "Agents",
        "In the list",
        Action("agents:previous", "up", "Previous row"),
        Action("agents:next", "down", "Next row"),
        Action("agents:pageUp", "pgup", "A page up, in the list or the peek panel"),
        Action("agents:pageDown", "pgdn", "A page down"),
        Action("agents:accept", "enter", "Start the task typed; or open the row; or fold a group"),
        Action("agents:open", "right", "Open the row", hint="open"),
        Action("agents:startAndOpen", "shift+enter", "Start the task typed, and open it"),
        Action("agents:openBeside", "shift+right", "Open the row as a second session"),
        Action("agents:openNth", _numbered("alt+"), "Open the nth session of the row's directory"),
        Action("agents:peek", "space", "Peek at the row, and reply to it", hint="peek"),
        Action("agents:suggest", "tab", "On an empty input: subagents, or a reply to edit"),
        Action("agents:stop", "ctrl+x", "Stop it; again within 2 s to delete it", hint="stop"),
        Action("agents:restore", "ctrl+u", "On an empty input: undo a delete", palette=True),
        Action("agents:land", "alt+l", "Land its work, or undo that", palette=True),
        Action("agents:pin", "ctrl+t", "Pin or unpin", palette=True),
        Action("agents:rename", "ctrl+r", "Rename", palette=True),
        Action("agents:moveUp", "shift+up", "Move the row up in its group"),
        Action("agents:moveDown", "shift+down", "Move the row down"),
        Action("agents:group", "ctrl+s", "Group by state or by directory", palette=True),
        Action("agents:back", "esc", "Cancel, close or clear; then go back, or exit"),
    ),
    Keymap(
        "Peek",
        "In the peek panel",
        Action("peek:choose", _numbered(""), "On an empty input: answer with that choice"),
    ),
    Keymap(
        "Global",
        "Panes",
        Action("pane:jump", "f2, ctrl+\\", "Label the panes", hint="panes", palette=True),
        Action("pane:next", "f6", "Next pane", palette=True),
        Action("pane:previous", "shift+f6", "Previous pane"),
        Action("pane:zoom", "alt+z", "Zoom this pane, or stop zooming", palette=True),
        Action("pane:wider", "alt+=", "Widen this pane", palette=True),
        Action("pane:narrower", "alt+-", "Narrow this pane", palette=True),
        Action("pane:closeSide", "alt+x", "Close the side pane or second session", palette=True),
    ),
)
