"""Keeps a loaded session's row true."""

import time

from roost.app.engine.feature import Feature
from roost.app.engine.features.schedules.keeping import Schedules
from roost.app.engine.session import Session
from roost.app.fleet.digest import Digest
from roost.app.fleet.pulls.forges import pull_at
from roost.app.fleet.roster import Roster
from roost.app.fleet.summary import Summary
from roost.app.protocol.records import Record, TurnOutcome
from roost.app.protocol.text import excerpt, printable
from roost.app.protocol.topics.fleet import Row, RowState
from roost.app.protocol.topics.sandbox import NETWORK_REQUEST
from roost.app.protocol.usage import Spend

_LONGEST_DETAIL = 4000
_STATES: dict[TurnOutcome, RowState] = {"done": "done", "failed": "failed", "max_turns": "failed"}


class Reporter(Feature):
    def __init__(self, session: Session, roster: Roster, row: Row) -> None:
        super().__init__(session)
        self.summary = Summary(session, row.summary, row.ended)
        self._roster = roster
        self._digest = session.history.fold(Digest)
        self.stopped_at = row.ended if row.state == "stopped" else None
        self._has_new_records = True
        session.live.on_flush = self.refresh

    def recorded(self, record: Record) -> None:
        self._has_new_records = True

    def stop(self) -> None:
        """Read as stopped until another turn begins. A failure is never hidden."""
        if (state := self._state()) != "failed":
            ending = self._digest.ending
            self.stopped_at = ending.time if ending and state == "done" else time.time()

    def let_go(self) -> None:
        self.refresh()
        self.summary.cancel()
        self.session.live.on_flush = lambda: None

    def refresh(self) -> None:
        if not (row := self._roster.get(self.session.id)):
            return
        state, question = self._state(), self.session.questions.current
        ending, is_active = self._digest.ending, state in ("working", "blocked")
        ended = self.stopped_at if state == "stopped" else ending.time if ending else None
        self._roster.update(
            row.id,
            state=state,
            summary=self.summary.line(state),
            question=question,
            waiting_for=self._waiting_for(),
            blocked_since=self._digest.asked_at if question else None,
            ended=None if is_active else ended,
            not_deleted="" if is_active else row.not_deleted,
            **self._facts(row, state) if self._has_new_records else {},
        )
        self._has_new_records = False

    def _state(self) -> RowState:
        state, ending = self.session.state, self._digest.ending
        if self.stopped_at and (state.turn_began or 0) > self.stopped_at:
            self.stopped_at = None
        if self.stopped_at:
            return "stopped"
        if self.session.questions.current:
            return "blocked"
        if state.turn_began or (state.queued_prompts and self.session.live.activity):
            return "working"
        return _STATES.get(ending.outcome, "idle") if ending else "idle"

    def _waiting_for(self) -> str:
        if not (question := self.session.questions.current):
            return ""
        if question.dialog.title.startswith(NETWORK_REQUEST):
            return "sandbox request"
        call = self.session.state.calls.get(question.call or "")
        is_permission = question.call and not (call and call.tool == "AskUserQuestion")
        return "permission prompt" if is_permission else "input needed"

    def _facts(self, row: Row, state: RowState) -> dict[str, object]:
        session, digest = self.session, self._digest
        worktree, known = digest.binding.current, {pull.url: pull for pull in row.pulls}
        error = digest.ending.message if digest.ending and state == "failed" else ""
        return {
            "name": digest.named.name if digest.named else "",
            "is_name_generated": bool(digest.named and digest.named.is_generated),
            "prompt": digest.first_prompt,
            "detail": printable(excerpt(error or session.mask(digest.last_words), _LONGEST_DETAIL)),
            "agent": session.launch.flags.agent or "",
            "model": session.configured.model,
            "mode": session.configured.mode,
            "worktree": worktree.path if worktree else "",
            "branch": (worktree and worktree.branch) or "",
            "pulls": tuple(known.get(url) or pull_at(url) for url in digest.pulls),
            "cost": sum(session.state.spend.values(), Spend()).cost,
            "sleep": session.world.feature(Schedules).sleep,
            "context_tokens": session.context.tokens,
            "context_window": session.world.model.context_window,
        }
