from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Chat",
        "In the prompt",
        Action("chat:submit", "enter", "Send, or queue during a turn"),
        Action("chat:newline", "ctrl+j, shift+enter, alt+enter", "New line; so is \\ then enter"),
        Action("chat:cancel", "esc", "Interrupt the turn. Twice: clear the prompt, or rewind"),
        Action(
            "chat:cycleMode", "shift+tab, alt+m", "Next permission mode", hint="mode", palette=True
        ),
        Action("chat:undo", "ctrl+_, ctrl+shift+-", "Undo in the prompt"),
        Action("history:previous", "up, ctrl+p", "Up a row, then the queue or an older prompt"),
        Action("history:next", "down, ctrl+n", "Down a row, then a newer prompt"),
        Action("history:search", "ctrl+r", "Search earlier prompts", palette=True),
        Action("chat:complete", "tab", "Take a suggestion, open a paste, or complete a ! command"),
        Action("chat:stash", "ctrl+s", "Stash the draft, or bring it back", palette=True),
        Action(
            "chat:externalEditor", "ctrl+g, ctrl+x ctrl+e", "Write in your editor", palette=True
        ),
        Action("chat:imagePaste", "ctrl+v, alt+v", "Paste an image", palette=True),
        Action("chat:clearInput", "ctrl+l", "Repaint the screen; nothing is cleared"),
        Action("chat:clearScreen", "cmd+k", "The same"),
        Action("app:help", "?", "Help, on an empty prompt", hint="keys"),
    ),
)
