from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient


@command("/exit", "/quit")
async def leave(session: SessionClient) -> None:
    """End the session's turn and commands, and quit"""
    await session.front_end.quit()
