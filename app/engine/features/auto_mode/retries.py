"""Approvals from the Recently blocked tab. They add no rule and run nothing."""

from collections.abc import Sequence

import msgspec

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.auto_mode.ledger import Ledger
from roost.app.protocol.records import Queued
from roost.app.protocol.text import counted
from roost.app.protocol.topics.permissions import BlocksApproved, CallBlocked, RetriesOffered


class Retries(Feature):
    main_only = True

    def approve(self, calls: Sequence[str], *, retry_now: bool) -> None:
        session, ledger = self.session, self.session.history.fold(Ledger)
        # Another terminal may have approved some of them meanwhile.
        rows = [ledger.blocked[call] for call in dict.fromkeys(calls) if call in ledger.blocked]
        if not all(row.is_whole for row in rows):
            raise RoostError("This row can't be approved here.")
        if not rows:
            return
        session.record(BlocksApproved(tuple(row.call for row in rows)))
        when = "now" if retry_now else "after the next message that you send while it is idle"
        what = counted(len(rows), "blocked call")
        session.notice("info", f"You approved {what}. The agent may retry {when}.")
        if retry_now:
            session.wake(self._offer(rows))

    async def before_prompt(self, text: str) -> None:
        session = self.session
        if (rows := session.history.fold(Ledger).approved) and not session.state.turn_began:
            session.record(Queued(self._offer(rows), "reminder"))

    def _offer(self, rows: list[CallBlocked]) -> str:
        self.session.record(RetriesOffered(tuple(row.call for row in rows)))
        calls = (f"- {row.tool} {msgspec.json.encode(row.input).decode()}" for row in rows)
        lead = (
            "The user has read these calls, which auto mode blocked, and approved them. You may "
            "retry each with exactly this input if it is still needed:"
        )
        return "\n".join([lead, *calls])
