from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Skills",
        "In /skills",
        Action("skills:cycleVisibility", "space", "Change who can see the skill"),
    ),
    Keymap(
        "Subagents",
        "In /agents",
        Action("subagents:stop", "x", "Stop the subagent"),
        Action("subagents:refresh", "r", "Look again"),
    ),
)
