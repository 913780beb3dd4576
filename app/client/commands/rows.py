"""Commands that act on the session's row in the list."""

from typing import cast, get_args

from roost.app.client.asking import choose
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Note
from roost.app.protocol.topics.fleet import Colour, FindRow, Fork, Recolour, StopRow


@command("/fork")
async def fork(session: SessionClient, prompt: str = "") -> None:
    """Copy the conversation to a new session, while this one goes on"""
    forked = await session.request(Fork(session.id, prompt))
    state = "session running" if prompt else "session waiting for a prompt"
    facts = (state, forked.row.label, forked.row.id, forked.place)
    session.transcript.add(Note("info", " · ".join(filter(None, facts)), forked.row.id))
    session.on_change()


@command("/stop")
async def stop(session: SessionClient) -> None:
    """End the session's turn and commands, but keep it in the list"""
    await session.request(StopRow(session.id))


@command("/color")
async def color(session: SessionClient, colour: str = "") -> None:
    """Colour the session's name in the list"""
    current = (await session.request(FindRow(session.id))).colour or "default"
    options = (*get_args(Colour), "default")
    if chosen := await choose(session.front_end, "Colour", options, colour.lower(), current):
        wanted = None if chosen == "default" else cast(Colour, chosen)
        await session.request(Recolour(session.id, wanted))
        session.note("info", f"The session's colour is now {chosen}.")
