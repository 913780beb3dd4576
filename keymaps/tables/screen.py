from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Global",
        "Anywhere",
        Action("app:interrupt", "ctrl+c", "Interrupt, or clear the prompt; twice to quit"),
        Action("app:exit", "ctrl+d", "Twice on an empty prompt: quit"),
        Action("app:toggleTranscript", "ctrl+o", "Unfold thinking and tool calls", hint="unfold"),
        Action("app:suspend", "ctrl+z", "Suspend the screen; the session goes on"),
    ),
    Keymap(
        "Scroll",
        "Scrolling",
        Action("scroll:pageUp", "pgup", "Scroll up"),
        Action("scroll:pageDown", "pgdn", "Scroll down"),
        Action("scroll:top", "ctrl+home", "Go to the start"),
        Action("scroll:bottom", "ctrl+end", "Go to the end and follow"),
    ),
)
