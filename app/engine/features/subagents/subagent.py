"""One loaded subagent: an ordinary session, with a driver of its own."""

import asyncio
import os
import time
from pathlib import Path
from typing import Literal, Self

from msgspec.structs import replace

from roost.app.engine.copying import copy_log
from roost.app.engine.driver import Driver
from roost.app.engine.features.auto_mode import AutoMode
from roost.app.engine.features.subagents.assignment import Assignment
from roost.app.engine.features.subagents.child import PassedUp, Subordinate
from roost.app.engine.features.subagents.reports import fitted, harmless
from roost.app.engine.features.worktrees.giving_up import lend_worktree, take_back_worktree
from roost.app.engine.footing import Footing
from roost.app.engine.history import History
from roost.app.engine.session import Session
from roost.app.extensions.agents import FORK, AgentType
from roost.app.protocol import records as r
from roost.app.protocol.text import counted
from roost.app.protocol.topics import extensions as x
from roost.app.protocol.topics.worktrees import WorktreeEntered, WorktreeLeft

Stopper = Literal["user", "parent"]
_NOT_FOR_FORKS = (
    x.AgentStarted,
    x.AgentStepped,
    x.AgentEnded,
    x.AgentChosen,
    r.Queued,
    WorktreeEntered,
    WorktreeLeft,
)
_FORKED = (
    "You are now a fork of the conversation above, which goes on without you. Do only the task "
    "that follows. Your last message is your report to the original."
)
_REFUSED = "The user refused that call. Go on without it, or report why you cannot."


def log_of(parent: Session, agent: str) -> Path:
    return parent.main.history.folder / "subagents" / f"agent-{agent}.jsonl"


class Subagent:
    def __init__(self, parent: Session, history: History, kind: AgentType, about: str) -> None:
        flags = replace(parent.launch.flags, system_prompt=None, max_turns=kind.fields.max_turns)
        launch = replace(parent.launch, flags=flags)
        shared = [feature for feature in parent.main.feature_kinds if not feature.main_only]
        with history.closed_on_error():
            footing = Footing(launch, history.state)
            self.session = Session(history, footing, parent.gate, [Subordinate, *shared], parent)
        self.session.agent = self.kind = kind
        self.session.questions = PassedUp(parent.main, f"the {kind.name} agent ({about})")
        self.link = self.session.world.feature(Subordinate)
        self.id = self.session.agent_id
        self.in_background = False
        self.stopped_by: Stopper | None = None
        self._began = time.monotonic()
        self._is_idle = asyncio.Event()
        self.driver = Driver(self.session, self._is_idle.set)

    @classmethod
    async def create(cls, parent: Session, assignment: Assignment) -> Self:
        path, is_fork = log_of(parent, f"a{os.urandom(4).hex()}"), assignment.kind.name == FORK
        if is_fork:
            source = parent.history.log.path
            await asyncio.to_thread(copy_log, source, to=path, leaving_out=_NOT_FOR_FORKS)
        history = await asyncio.to_thread(History, path, create=not is_fork)
        subagent = cls(parent, history, assignment.kind, assignment.description)
        with history.closed_on_error():
            subagent._configure(assignment)
        await subagent._prepare(assignment.wants_worktree)
        return subagent

    @classmethod
    async def reload(cls, parent: Session, started: x.AgentStarted, kind: AgentType) -> Self:
        history = await asyncio.to_thread(History, log_of(parent, started.agent), create=False)
        subagent = cls(parent, history, kind, started.description)
        subagent.follow_mode()
        await subagent._prepare(started.is_isolated)
        return subagent

    async def _prepare(self, is_isolated: bool) -> None:
        try:
            self.session.world.reload_settings()
            for feature in self.session.features:
                await feature.preparing(by_user=False)
            if is_isolated:
                await lend_worktree(self.session)
        except BaseException:
            await self.driver.end()
            raise

    def _configure(self, assignment: Assignment) -> None:
        session, parent, fields = self.session, self.link.parent, self.kind.fields
        forced = parent.world.settings.env.get("CLAUDE_CODE_SUBAGENT_MODEL")
        # A fork's thinking signatures and cached prefix belong to its parent's model.
        wishes = () if self.kind.name == FORK else (forced, assignment.model, fields.model)
        model = next((name for name in wishes if name and name != "inherit"), None)
        session.record(replace(parent.configured, mode=self.link.mode))
        session.configure(model, assignment.effort or fields.effort)
        if self.kind.name == FORK:
            session.record(r.Queued(_FORKED, "reminder"))

    def begin(self, assignment: Assignment) -> None:
        self.driver.resume(by_user=False)
        self.session.record(r.Queued(assignment.prompt))
        self.session.on_wake()
        if assignment.skill:
            self.session.record(replace(assignment.skill))

    @property
    def is_working(self) -> bool:
        return self.session.state.turn_began is not None

    def follow_mode(self) -> None:
        self.session.configure(mode=self.link.mode)

    def stop(self, by: Stopper) -> None:
        self.stopped_by = self.stopped_by or by
        self.driver.interrupt()

    async def finish(self) -> x.AgentEnded:
        """Wait until it has nothing left to do, unload it, and say how it went."""
        try:
            while self.is_working:
                self._is_idle.clear()
                await self._is_idle.wait()
                was_refused = self.link.last.ending and self.link.last.ending.outcome == "declined"
                if was_refused and self.in_background and not (self.stopped_by or self.is_working):
                    self.session.wake(_REFUSED)
            auto_mode = self.session.world.feature(AutoMode)
            concern = "" if self.stopped_by else await auto_mode.concern()
            whereabouts = await take_back_worktree(self.session)
        finally:
            await self.driver.end()
        return await self._conclusion(concern, whereabouts)

    async def _conclusion(self, concern: str, whereabouts: str) -> x.AgentEnded:
        ending = self.link.last.ending or r.TurnEnded("interrupted")
        outcome: x.AgentOutcome = "done"
        report = self.link.last.answer or "(It said nothing.)"
        if ending.outcome in ("interrupted", "declined"):
            outcome, report = "stopped", f"It did not finish. Its last words: {report}"
        elif ending.outcome == "max_turns":
            outcome, report = "failed", f"It ran out of turns (maxTurns). Its last words: {report}"
        elif ending.outcome != "done":
            outcome, report = "failed", ending.message
        overflow = self.session.history.log.path.with_suffix(".report.md")
        report = await asyncio.to_thread(fitted, harmless(report), overflow)
        return x.AgentEnded(
            self.id,
            outcome,
            f"{concern}\n\n{report}\n\n{whereabouts}".strip(),
            f"{counted(self.link.calls, 'call')} in {time.monotonic() - self._began:.0f} s",
            by_user=self.stopped_by == "user" or ending.outcome == "declined",
        )
