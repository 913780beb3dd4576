"""Ending a session that works in a worktree."""

from pathlib import Path

from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.topics.worktrees import Parting, RemoveWorktree, WeighWorktree


async def end_session(session: SessionClient) -> str | None:
    """What to tell the user on the way out, or None if they would rather stay."""
    try:
        parting = None if session.outage else await session.request(WeighWorktree(session.id))
    except RoostError:
        parting = None
    choice = "remove"
    if parting and parting.holds:
        choice = (await session.front_end.ask(_question(session, parting))).choice
    if choice == "stay":
        return None
    await session.leave(end=True)
    if not parting:
        return ""
    if choice == "keep":
        return f"Kept the worktree {parting.worktree.path}."
    try:
        return await session.service.request(
            RemoveWorktree(session.launch, session.id, parting.worktree)
        )
    except RoostError as error:
        return str(error)


def _question(session: SessionClient, parting: Parting) -> Dialog:
    worktree = parting.worktree
    branch = f", on {worktree.branch}" if worktree.branch else ""
    where = session.launch.paths.shorten(Path(worktree.path))
    return Dialog(
        f"Keep the worktree {worktree.name}?",
        (Prose(f"{parting.holds} It is in {where}{branch}."),),
        (
            Choice("keep", "Keep it", "confirm:yes"),
            Choice("remove", "Remove it and its branch; `roost restore` can bring them back"),
            Choice("stay", "Do not quit"),
        ),
        dismissal="stay",
    )
