"""A session's link to the conflict radar: its turns go out, and warnings come back."""

import asyncio

from roost.app.config.trust import Trust
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.fleet.merging.radar import Radar
from roost.app.fleet.merging.workplaces import worktree_of
from roost.app.fleet.roster import Roster
from roost.app.protocol.records import Record, Reminded, TurnEnded
from roost.app.protocol.topics.fleet import Conflict
from roost.app.protocol.topics.landing import ConflictsTold
from roost.app.protocol.topics.worktrees import WorktreeLeft

_ADVICE = (
    "Merging would conflict there. Keep your changes to those lines as small as the task allows, "
    "leave the other worktrees alone, and mention the conflict when you report."
)


class Told(Fold):
    known: frozenset[tuple[str, str]] = frozenset()

    def apply(self, record: Record) -> None:
        if isinstance(record, ConflictsTold):
            self.known = frozenset(record.known)


class RadarFeed(Feature):
    def __init__(self, session: Session, radar: Radar, roster: Roster) -> None:
        super().__init__(session)
        self._radar = radar
        self._roster = roster

    def recorded(self, record: Record) -> None:
        session = self.session
        if isinstance(record, WorktreeLeft):
            self._radar.forget(session.id, session.launch)
        elif isinstance(record, TurnEnded) and session.world.settings.trust > Trust.NONE:
            session.chores.start(self._scan())

    async def before_request(self) -> None:
        session, row = self.session, self._roster.get(self.session.id)
        if not row or session.state.replies_in_turn:
            return
        known = session.history.fold(Told).known
        now = {(conflict.other, file) for conflict in row.conflicts for file in conflict.files}
        if news := [c for c in row.conflicts if any((c.other, f) not in known for f in c.files)]:
            session.record(Reminded("\n".join([*map(self._warning, news), _ADVICE])))
        if now != known:
            session.record(ConflictsTold(sorted(now)))

    async def _scan(self) -> None:
        session = self.session
        if worktree := await worktree_of(session):
            # The scan carries on if the session is unloaded meanwhile.
            scan = self._radar.scan(session.id, worktree, session.launch)
            if problem := await asyncio.shield(scan):
                session.live.advise(problem)

    def _warning(self, conflict: Conflict) -> str:
        files = ", ".join(conflict.files)
        if conflict.is_with_base:
            return f"The branch {conflict.other} has changed the same lines as you, in: {files}."
        other = self._roster.get(conflict.other)
        where = f", in {other.worktree or other.directory}," if other else ""
        return (
            f"The session {conflict.label!r}{where} has changed the same lines as you, in: {files}."
        )
