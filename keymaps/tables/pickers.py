from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Select",
        "In a list",
        Action("select:next", "down, j, ctrl+n", "Next row"),
        Action("select:previous", "up, k, ctrl+p", "Previous row"),
        Action("scroll:top", "home", "First row"),
        Action("scroll:bottom", "end", "Last row"),
        Action("select:accept", "enter", "Choose the row"),
        Action("select:filter", "/", "Filter the rows"),
        Action("select:cancel", "esc", "Close"),
        Action("select:abort", "ctrl+c", "Close and discard any marks"),
    ),
    Keymap(
        "Tabs",
        "In a list",
        Action("tabs:next", "tab, right", "Next tab"),
        Action("tabs:previous", "shift+tab, left", "Previous tab"),
    ),
)
