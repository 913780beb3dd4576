from roost.app.client.agents.leaving import end_foreground
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient


@command("/exit", "/quit")
async def leave(session: SessionClient) -> None:
    """Quit; from a background session, go to the list"""
    if session.is_background:
        await session.front_end.detach(to_list=True)
    else:
        await end_foreground(session)
