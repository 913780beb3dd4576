from roost.app.client.session import SessionClient
from roost.app.protocol.topics.schedules import CancelSchedules


async def cancel_waiting_loops(session: SessionClient) -> None:
    """What Esc does at an empty prompt. Other schedules stay."""
    sleep = session.status.sleep
    if sleep and sleep.has_loop and not (session.is_working or session.composer.draft.text):
        await session.request(CancelSchedules(session.id))
