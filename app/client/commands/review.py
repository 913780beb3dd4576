"""From a session's work to merged code."""

from msgspec.structs import replace

from roost.app.client.agents.landing import land_or_undo
from roost.app.client.attempts.opening import compare
from roost.app.client.changes.opening import open_review
from roost.app.client.changes.review import Review
from roost.app.client.commands.registry import command
from roost.app.client.inbox.picker import Inbox
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.attempts import StartAttempts, models_in
from roost.app.protocol.topics.fleet import FindRow
from roost.app.protocol.topics.landing import UndoLanding


@command("/inbox")
async def inbox(session: SessionClient) -> None:
    """Answer every session's waiting questions, oldest first"""
    await Inbox(session.service, session.front_end).open()


@command("/diff")
async def diff(session: SessionClient, new: str = "") -> None:
    """Review the session's changes; with `new`, only those since your last look"""
    if new not in ("", "new"):
        raise RoostError("/diff takes `new`, or nothing.")
    row = await session.request(FindRow(session.id))
    review = Review(row, session.launch, session.service, session.front_end)
    review.only_new = bool(new)
    await open_review(review)


@command("/land")
async def land(session: SessionClient, undo: str = "") -> None:
    """Check the session's work and put it on the base branch; `undo` takes it off again"""
    if undo not in ("", "undo"):
        raise RoostError("/land takes `undo`, or nothing.")
    row = await session.request(FindRow(session.id))
    if undo:
        session.note("info", await session.request(UndoLanding(session.launch, row.id)))
    elif row.landing == "landed":
        session.note("info", "It has landed. /land undo takes it off again.")
    else:
        # The session itself reports how it went.
        await land_or_undo(row, session.launch, session.service, session.front_end)


@command("/attempts")
async def attempts(session: SessionClient, count_and_task: str = "") -> None:
    """Try a task several times, as in `3 <task>` or `opus,sonnet <task>`; alone, compare them"""
    if not count_and_task:
        row = await session.request(FindRow(session.id))
        await compare(row, session.launch, session.service, session.front_end)
        return
    launch, status = session.launch, session.status
    flags = replace(launch.flags, name=None, model=status.model, permission_mode=status.mode)
    wanted, task, *_ = (*count_and_task.split(maxsplit=1), "")
    launch = replace(launch, flags=flags)
    rows = await session.request(StartAttempts(launch, task, models_in(wanted)))
    names = ", ".join(row.label for row in rows)
    session.note("info", f"Started {names}. /attempts compares them.")
