"""`--resume-session-at`: going back to a message that a program knows by its uuid."""

import asyncio

from roost.app.config.errors import RoostError
from roost.app.engine.branch import read_branch
from roost.app.engine.rewind.conversation import branch_before
from roost.app.engine.session import Session
from roost.app.protocol import records as r
from roost.app.protocol.topics.scripts import uuid_of


async def cut_after(session: Session, uuid: str, dropping: str | None) -> None:
    branch = await asyncio.to_thread(read_branch, session.history.log.path)
    messages = await asyncio.to_thread(list, filter(_is_message, branch.records()))
    if uuid not in (uuids := [*map(uuid_of, messages)]):
        raise RoostError(f"--resume-session-at: this conversation has no message {uuid}.")
    if not (dropped := messages[uuids.index(uuid) + 1 :]):
        return
    causes = [each for each in dropped if not isinstance(each, (r.Replied, r.CallEnded))]
    if dropping is not None and (causes != dropped[:1] or uuid_of(dropped[0]) != dropping):
        raise RoostError(
            f"Resume rejected by --resume-drops-turn: what follows {uuid} is not just the turn "
            f"of {dropping}."
        )
    await branch_before(session, dropped[0])


def _is_message(record: r.Record) -> bool:
    is_news = isinstance(record, r.Queued) and record.kind == "wake"
    return is_news or isinstance(record, (r.Prompted, r.Replied, r.CallEnded))
