"""The hooks around a session and its turns."""

import asyncio
from typing import Any

from roost.app.config.env import number
from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.schedules.timetable import crons_for_hooks
from roost.app.engine.features.subagents.ledger import LastTurn
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.extensions.hooks.outcome import Outcome
from roost.app.protocol import records as r
from roost.app.protocol.topics.session_facts import Named
from roost.app.protocol.topics.stored import Copied

_MOST_CONTINUATIONS = 8


class Origin(Fold):
    is_fresh_copy = False

    def apply(self, record: r.Record) -> None:
        if isinstance(record, (Copied, r.TurnEnded)):
            self.is_fresh_copy = isinstance(record, Copied)


class SessionHooks(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.end_reason = "other"
        self._start: asyncio.Task[None] | None = None
        self._was_compacted = False

    def opened(self, *, by_user: bool) -> None:
        session = self.session
        trigger = session.launch.flags.setup if by_user else None
        if session.hooks.wants("SessionStart") or trigger:
            self._start = session.chores.start(self._begin(trigger, self._source()), busy=True)

    def _source(self) -> str:
        history, state = self.session.history, self.session.state
        if state.cleared and not state.has_prompt:
            return "clear"
        if history.fold(Origin).is_fresh_copy:
            return "fork"
        return "startup" if history.is_new else "resume"

    async def started(self) -> None:
        if self._start:
            await asyncio.wait([self._start])

    async def _begin(self, trigger: str | None, source: str) -> None:
        session, hooks = self.session, self.session.hooks
        if trigger:
            hooks.pass_on(await hooks.fire("Setup", trigger=trigger))
        outcome = await hooks.fire("SessionStart", source=source, model=session.configured.model)
        self._take(outcome)
        if (first := outcome.last("initial_user_message")) and not session.launch.interactive:
            session.record(r.Queued(first, "comment"))
        if outcome.last("reload_skills"):
            await session.world.feature(Catalogue).refresh()

    async def before_prompt(self, text: str) -> None:
        session = self.session
        # Otherwise the prompt is saved first, and its request does the waiting.
        if session.hooks.wants("UserPromptSubmit") or not session.launch.interactive:
            await self.started()
        outcome = await session.hooks.fire("UserPromptSubmit", prompt=text)
        if refusal := outcome.block or outcome.stop:
            raise RoostError(f"A hook stopped this prompt: {refusal}")
        self._take(outcome)

    async def before_request(self) -> None:
        await self.started()
        if self._was_compacted:
            self._was_compacted = False
            await self._begin(None, "compact")

    def _take(self, outcome: Outcome) -> None:
        self.session.hooks.pass_on(outcome)
        if title := outcome.last("session_title"):
            self.session.record(Named(" ".join(title.split())[:200]))

    def recorded(self, record: r.Record) -> None:
        if isinstance(record, r.Compacted):
            self._was_compacted = True
        elif isinstance(record, r.TurnEnded) and record.outcome == "failed":
            error = r.kind_of_failure(record.http_status)
            self.session.hooks.notify("StopFailure", error=error, error_details=record.message)

    def left(self, *, for_another: bool) -> None:
        if self.end_reason == "other":
            self.end_reason = "resume" if for_another else "prompt_input_exit"

    async def closing(self) -> None:
        await self.session.hooks.fire("SessionEnd", reason=self.end_reason)


class StopHooks(Feature):
    _continuations = 0

    def recorded(self, record: r.Record) -> None:
        if isinstance(record, r.TurnEnded):
            self._continuations = 0

    async def before_stop(self) -> None:
        session, event = self.session, "SubagentStop" if self.session.parent else "Stop"
        if session.context.awaits_reply or not session.hooks.wants(event):
            return
        outcome = await session.hooks.fire(event, **self._fields())
        stop_if_told(session, outcome.stop)
        if not (feedback := "\n".join([*outcome.blocks, *outcome.context])):
            return
        env = session.world.settings.env
        most = number(env, "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", _MOST_CONTINUATIONS)
        if self._continuations >= most:
            warning = f"{event} hooks have kept this turn going {most} times, so it ends here."
            session.main.notice("warning", warning)
            return
        self._continuations += 1
        session.notice("info", f"A {event} hook says: {feedback}")
        session.record(r.Reminded(f"A hook of the user's says that you are not done:\n{feedback}"))

    def _fields(self) -> dict[str, Any]:
        session = self.session
        tasks = [
            {"id": task.id, "type": task.kind, "status": "running", "description": task.description}
            for task in session.main.world.tasks.running
        ]
        return {
            "stop_hook_active": self._continuations > 0,
            "last_assistant_message": session.history.fold(LastTurn).answer,
            "background_tasks": tasks,
            "session_crons": crons_for_hooks(session.main),
            **({"agent_transcript_path": session.log_path} if session.parent else {}),
        }


def stop_if_told(session: Session, reason: str | None) -> None:
    if reason:
        session.main.notice("warning", reason)
        raise StopTurn(r.TurnEnded("done"))
