from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Global",
        "Anywhere",
        Action("app:interrupt", "ctrl+c", "Copy a selection, interrupt or clear; twice to quit"),
        Action("app:exit", "ctrl+d", "Twice on an empty prompt: quit"),
        Action("app:palette", "ctrl+space, f1", "Search all actions and commands"),
        Action(
            "app:toggleTranscript",
            "ctrl+o",
            "Read and search the whole transcript",
            hint="transcript",
            palette=True,
        ),
        Action("app:suspend", "ctrl+z", "Suspend the screen; the session goes on", palette=True),
        Action("app:redraw", "", "Repaint the screen", palette=True),
    ),
    Keymap(
        "ThemePicker",
        "In /theme",
        Action("theme:toggleSyntaxHighlighting", "ctrl+t", "Turn syntax colours on or off"),
    ),
)
