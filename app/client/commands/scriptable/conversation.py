from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.protocol.topics.fleet import Rename
from roost.app.protocol.topics.stored import Clear


@command("/clear", "/reset", "/new", waits=True, switches=True)
async def clear(session: AnySession, name: str = "") -> None:
    """Start a new conversation; a name labels the old one"""
    fresh = await session.go_on_in(Clear(session.id, name))
    way_back = " /rewind or /resume goes back to the last." if fresh.launch.interactive else ""
    fresh.note("info", f"This is a new conversation.{way_back}")


@command("/rename")
async def rename(session: AnySession, name: str = "") -> None:
    """Name the session; with no name, have one made up"""
    session.note("info", f"Renamed to {await session.request(Rename(session.id, name))}.")
