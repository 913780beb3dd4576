"""Leaving a session. Work is never ended without a word."""

from roost.app.client.session import SessionClient
from roost.app.config.background import allows_background
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.text import counted


async def end_foreground(session: SessionClient) -> None:
    """Quit from a session that would end with its terminal."""
    front_end, tasks = session.front_end, session.status.tasks_running
    work = ["a turn"] if session.is_working else []
    if tasks:
        work.append(counted(tasks, "background task"))
    if not work or session.outage or not allows_background(front_end.preferences.settings):
        await front_end.quit()
        return
    dialog = Dialog(
        "Background work is running",
        (Prose(f"This session has {' and '.join(work)} in progress."),),
        (
            Choice("detach", "Move to background and exit"),
            Choice("end", "Stop it and exit"),
            Choice("stay", "Stay"),
        ),
        "stay",
    )
    match (await front_end.ask(dialog)).choice:
        case "detach":
            await session.detach()
            await front_end.quit()
        case "end":
            await front_end.quit()
