"""What has to be put right when a row's session is loaded again."""

import time
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.engine.driver import RESUMABLE_SECONDS, Driver
from roost.app.fleet.archive import NoTranscript
from roost.app.fleet.roster import Roster
from roost.app.protocol.records import TurnEnded
from roost.app.protocol.topics.fleet import Row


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


async def deliver_saved_replies(driver: Driver, roster: Roster) -> None:
    session = driver.session
    while (row := roster.get(session.id)) and row.saved_replies:
        try:
            await driver.submit(text := row.saved_replies[0])
        except RoostError as error:
            session.notice("warning", f"Your saved reply was not sent. {error}\n{text}")
        roster.update(row.id, saved_replies=roster.require(row.id).saved_replies[1:])
