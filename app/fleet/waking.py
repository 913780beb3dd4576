"""What has to be put right when a row's session is loaded again."""

import time
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.engine.driver import RESUMABLE_SECONDS, Driver
from roost.app.engine.log import LogError
from roost.app.engine.state import Fold
from roost.app.fleet.archive import NoTranscript
from roost.app.fleet.roster import Roster
from roost.app.fleet.wording import one_line
from roost.app.protocol.records import Envelope, Prompted, Queued, Record, TurnEnded
from roost.app.protocol.topics.fleet import Row


class Deliveries(Fold):
    def __init__(self) -> None:
        self.saved_replies: set[str] = set()

    def apply(self, record: Record) -> None:
        uuid = isinstance(record, (Prompted, Queued)) and record.envelope and record.envelope.uuid
        if uuid and uuid.startswith("saved-"):
            self.saved_replies.add(uuid)


def locate_log(row: Row, launch: Launch) -> Path:
    """A session that never got a prompt has no log, and starts anew. Blocks."""
    path = Path(row.log)
    if path.exists() or not row.prompt:
        return path
    if moved := next(launch.paths.projects.glob(f"*/{path.name}"), None):
        return moved
    raise NoTranscript(row)


def end_lapsed_turn(driver: Driver, row: Row) -> None:
    """A turn that was stopped, or cut short long ago, must not start up again by itself."""
    state = driver.session.state
    if not state.turn_began or row.is_active or (row.ended or 0) < state.turn_began:
        return
    if row.state == "stopped" or time.time() - state.last_step > RESUMABLE_SECONDS:
        driver.end_turn(TurnEnded("interrupted", "Roost stopped during this turn."))


async def save_reply(roster: Roster, key: str, text: str, *, why: str) -> None:
    """Keep a reply that could not be delivered. If that fails too, it stays the user's to send."""
    before = roster.require(key)
    saved = (*before.saved_replies, text)
    roster.update(key, saved_replies=saved, summary=one_line(f"Reply saved. {why}"))
    try:
        await roster.insist_on_saving(key)
    except RoostError:
        if text in (left := list(roster.require(key).saved_replies)):
            left.remove(text)
            roster.update(key, saved_replies=tuple(left), summary=before.summary)
            raise


async def deliver_saved_replies(driver: Driver, roster: Roster) -> None:
    session = driver.session
    while (row := roster.get(session.id)) and row.saved_replies:
        text, uuid = row.saved_replies[0], f"saved-{row.created}-{row.replies_delivered}"
        try:
            if uuid not in session.history.fold(Deliveries).saved_replies:
                await driver.submit(text, Envelope(uuid))
        except LogError:
            return  # It is kept until there is room.
        except RoostError as error:
            session.notice("warning", f"Your saved reply was not sent. {error}\n{text}")
        rest = roster.require(row.id).saved_replies[1:]
        roster.update(row.id, saved_replies=rest, replies_delivered=row.replies_delivered + 1)
