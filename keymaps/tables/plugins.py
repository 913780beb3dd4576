from roost.keymaps.table import Action, Keymap

KEYMAPS = (
    Keymap(
        "Plugins",
        "In /plugin",
        Action("plugins:toggle", "space", "Enable or disable the plugin"),
        Action("plugins:addMarketplace", "a", "Add a marketplace"),
        Action("plugins:updateMarketplace", "u", "Fetch the marketplace again"),
        Action("plugins:removeMarketplace", "x", "Remove the marketplace and its plugins"),
    ),
    Keymap("Imports", "In /import", Action("imports:toggle", "space", "Tick or untick it")),
)
