from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Confirmation",
        "In a question",
        Action("confirm:accept", "enter", "Take the highlighted choice; so do 1 to 9"),
        Action("confirm:previous", "up", "Previous choice"),
        Action("confirm:next", "down", "Next choice"),
        Action("confirm:toggle", "space", "Tick or untick, where several can be chosen"),
        Action("confirm:yes", "y", "Yes"),
        Action("confirm:no", "n", "No"),
        Action("confirm:dismiss", "esc", "No, or close"),
        Action("confirm:nextField", "tab", "Add a comment to Yes or No"),
        Action("confirm:cycleMode", "shift+tab", "Switch mode; for an edit, this is also Yes"),
        Action("confirm:toggleExplanation", "ctrl+e", "Have a model explain the command"),
        Action("confirm:editFile", "ctrl+g", "Change a plan in your editor"),
        Action("confirm:copyLink", "ctrl+y", "Copy the address to sign in at"),
    ),
)
