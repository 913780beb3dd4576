from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Chat",
        "In the prompt",
        Action("chat:submit", "enter", "Send, or queue during a turn"),
        Action("chat:newline", "ctrl+j, shift+enter, alt+enter", "New line; so is \\ then enter"),
        Action("chat:cancel", "esc", "Interrupt the turn"),
        Action("chat:cycleMode", "shift+tab", "Next permission mode", hint="mode", palette=True),
        Action("chat:undo", "ctrl+_", "Undo in the prompt"),
        Action("history:previous", "up", "Previous prompt, from the first row"),
        Action("history:next", "down", "Next prompt, from the last row"),
        Action("app:help", "?", "Help, on an empty prompt", hint="keys"),
    ),
)
