"""Running `land.check`, and keeping its result with the row."""

import time

from roost.app.config.errors import RoostError
from roost.app.config.trust import Trust
from roost.app.engine.commands import run_to_end
from roost.app.engine.session import Session
from roost.app.fleet.merging.changes import span_of
from roost.app.fleet.roster import Roster
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.review import Check

_LONGEST_FAILURE = 4000


def require_trusted_check(session: Session) -> None:
    session.world.reload_settings()
    if session.world.settings.trust is Trust.NONE:
        raise RoostError("Its folder is not trusted. Run `roost trust` in the repository.")
    if any(held.key in ("land", "worktree") for held in session.world.settings.withheld):
        raise RoostError("Its check waits for trust. Run `roost trust` in the repository.")


def keep_result(roster: Roster, row: str, command: str, tree: str, failure: str | None) -> Check:
    check = Check(command, tree, time.time(), excerpt(failure or "", _LONGEST_FAILURE))
    roster.update(row, check=check)
    return check


async def check_in_place(session: Session, roster: Roster) -> Check:
    require_trusted_check(session)
    if not (command := session.world.settings.values.land.check):
        raise RoostError("There is no check to run: land.check is not set.")
    if (row := roster.require(session.id)).is_checking:
        raise RoostError("Its check is already running.")
    roster.update(row.id, is_checking=True)
    try:
        span = await span_of(row, session.launch)
        failure = await run_to_end(session, "check", command, span.checkout.path)
        return keep_result(roster, row.id, command, span.tree, failure)
    finally:
        roster.update(row.id, is_checking=False)
