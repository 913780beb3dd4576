from roost.app.client.agents.leaving import end_foreground
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.config.background import require_background
from roost.app.config.errors import RoostError
from roost.app.protocol.requests import Submit


@command("/background", "/bg")
async def background(session: SessionClient, prompt: str = "") -> None:
    """Let the session go on without this terminal, with one more prompt if you give one"""
    require_background(session.front_end.preferences.settings)
    if not session.transcript.has_prompt:
        raise RoostError("There is nothing to go on with yet. Send a message first.")
    if prompt:
        await session.request(Submit(session.id, prompt))
    await session.front_end.detach()


@command("/exit", "/quit")
async def leave(session: SessionClient) -> None:
    """Quit; from a background session, go to the list"""
    if session.is_background:
        await session.front_end.detach(to_list=True)
    else:
        await end_foreground(session)
