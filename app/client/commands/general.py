from roost.app.client.commands.registry import COMMANDS, choose, command
from roost.app.client.session import SessionClient
from roost.app.config.files import editing_object
from roost.app.protocol.dialogs import Choice, Dialog, Table
from roost.keymaps.actions import ACTIONS, key_for
from roost.themes.palettes import PALETTES


def reference() -> tuple[Table, ...]:
    """Every key and command, for the help and for the manual."""
    keys = [(a.context == "Confirmation", (key_for(a.name), a.description)) for a in ACTIONS]
    return (
        Table("Keys", tuple(row for in_dialog, row in keys if not in_dialog)),
        Table("Commands", tuple(sorted((entry.usage, entry.description) for entry in COMMANDS))),
        Table("Keys in a question", tuple(row for in_dialog, row in keys if in_dialog)),
    )


@command("/help")
async def show_help(session: SessionClient) -> None:
    """List keys and commands"""
    await session.front_end.ask(Dialog("Help", reference(), (Choice("close", "Close"),), "close"))


@command("/theme")
async def theme(session: SessionClient, name: str = "") -> None:
    """Switch between dark and light, and remember it"""
    if chosen := await choose(session, "Theme", tuple(PALETTES), name, session.front_end.theme):
        session.front_end.use_theme(chosen)
        with editing_object(session.launch.paths.settings) as settings:
            settings["theme"] = chosen


@command("/exit", "/quit")
async def leave(session: SessionClient) -> None:
    """End the session's turn and commands, and quit"""
    await session.front_end.quit()
