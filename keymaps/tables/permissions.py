from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Permissions",
        "In /permissions",
        Action("permissions:add", "a", "Add a rule or a folder"),
        Action("permissions:remove", "d, delete", "Remove the rule or folder"),
        Action("permissions:retry", "r", "Approve the blocked call and have it retried"),
    ),
)
