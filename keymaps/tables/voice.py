from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Chat",
        "In the prompt",
        Action("voice:pushToTalk", "space", "After /voice: hold or tap to dictate"),
    ),
)
