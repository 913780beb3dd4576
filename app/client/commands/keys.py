from roost.app.client.commands.registry import COMMANDS, command
from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Choice, Dialog, Table
from roost.keymaps.actions import key_for
from roost.keymaps.tables import KEYMAPS


def reference() -> tuple[Table, ...]:
    """Every key and command, for the help and for the manual."""
    return (
        *(
            Table(keymap.title, tuple((key_for(a.name), a.description) for a in keymap.actions))
            for keymap in KEYMAPS
        ),
        Table("Commands", tuple(sorted((entry.usage, entry.description) for entry in COMMANDS))),
    )


@command("/help")
async def show_help(session: SessionClient) -> None:
    """List keys and commands"""
    await session.front_end.ask(Dialog("Help", reference(), (Choice("close", "Close"),), "close"))
