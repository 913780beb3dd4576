"""The hooks around a tool call."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from roost.app.config.waiting import unless
from roost.app.engine.approving.consent import Approval
from roost.app.engine.approving.delegated_answers import take_answer
from roost.app.engine.calls import parse_call
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features.hooks import shapes
from roost.app.engine.features.hooks.lifecycle import stop_if_told
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.extensions.hooks.outcome import Outcome, PermissionAnswer
from roost.app.permissions.policy import Ruling, Verdict
from roost.app.protocol import records as r
from roost.app.protocol.topics.extensions import CallDeferred, CallRewritten, ClassifierTold
from roost.app.tools.base import Tool
from roost.app.tools.result import Result


class CallHooks(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._hooks = session.world.feature(Hooks)
        self._batch: dict[str, dict[str, Any]] = {}
        self._began: dict[str, float] = {}
        self._requested: set[str] = set()
        self._stop: str | None = None

    async def _fire(self, event: str, call: PendingCall, tool: Tool, **more: Any) -> Outcome:
        if not self._hooks.wants(event):
            return Outcome()
        world = self.session.world
        fields = shapes.call_fields(world, call)
        if event == "PermissionRequest":
            del fields["tool_use_id"]
        applies = partial(shapes.falls_under, world, call, tool)
        outcome = await self._hooks.fire(event, applies, **fields, **more)
        self._hooks.pass_on(outcome)
        return outcome

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        stop_if_told(self.session, self._stop)
        outcome = await self._fire("PreToolUse", call, tool)
        stop_if_told(self.session, outcome.stop)
        if outcome.permission == "defer" and not outcome.blocks:
            self._defer(call)
        call.ruling = _ruling_of(outcome)
        is_denied = call.ruling and call.ruling.behavior == "deny"
        if (updated := outcome.last("updated_input")) is None or is_denied:
            return tool
        self.session.record(CallRewritten(call.id, updated))
        return parse_call(self.session, call.tool, updated)

    def _defer(self, call: PendingCall) -> None:
        session = self.session
        is_alone = call.id in session.state.calls and len(self._batch) <= 1
        if session.launch.interactive or session.parent or not is_alone:
            session.main.live.advise("A hook can defer only a lone call in print mode.")
            return
        session.record(CallDeferred(call.id, call.tool, call.input))
        raise StopTurn(None)

    async def settle(
        self, call: PendingCall, tool: Tool, verdict: Verdict
    ) -> Approval | Verdict | None:
        if verdict.behavior != "ask" or call.id in self._requested:
            return verdict
        self._requested.add(call.id)
        suggestions = shapes.suggestions(verdict.offer)
        outcome = await self._fire(
            "PermissionRequest", call, tool, permission_suggestions=suggestions
        )
        stop_if_told(self.session, outcome.stop)
        answers = [specific.decision for specific in outcome.specifics if specific.decision]
        answers += (PermissionAnswer("deny", message=block) for block in outcome.blocks)
        if denial := next((answer for answer in answers if answer.behavior == "deny"), None):
            return replace(await take_answer(self.session, call, denial, "a hook"), decider="hook")
        for answer in answers:
            await take_answer(self.session, call, answer, "a hook")
        return Approval(decider="hook") if answers else verdict

    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        event = "PostToolUseFailure" if result.failed else "PostToolUse"
        if not self._hooks.wants(event):
            return result
        seconds = time.time() - self._began.get(call.id, time.time())
        facts: dict[str, Any] = {"error": result.text, "is_interrupt": False}
        if not result.failed:
            facts = {"tool_response": shapes.response_of(result)}
        firing = self._fire(event, call, tool, **facts, duration_ms=round(seconds * 1000))
        # An interrupt waits for a file write to be logged, but not for the hooks after it.
        if not (outcome := await unless(call.abandoned, firing)):
            return result
        self._stop = self._stop or outcome.stop
        if outcome.blocks:
            self.session.main.notice("warning", f"A {event} hook says: {outcome.block}")
            self._hooks.pass_on(Outcome(context=outcome.blocks))
        if note := outcome.last("classifier_context"):
            self.session.record(ClassifierTold(note[:2000]))
        if result.failed or (updated := outcome.last("updated_tool_output")) is None:
            return result
        return replace(result, text=shapes.text_of(updated), summary="", attachments=[])

    async def before_request(self) -> None:
        session, batch, self._batch = self.session, self._batch, {}
        stop_if_told(session, self._stop)
        if batch:
            outcome = await self._hooks.fire("PostToolBatch", tool_calls=list(batch.values()))
            self._hooks.pass_on(outcome)
            stop_if_told(session, outcome.stop or outcome.block)

    async def refused(self, call: PendingCall, tool: Tool, approval: Approval) -> None:
        if not approval.block_reason:
            return
        outcome = await self._fire("PermissionDenied", call, tool, reason=approval.block_reason)
        if outcome.last("retry") and approval.outcome != "unjudged":
            text = f"A hook of the user's says that you may try the blocked {call.tool} call again."
            self.session.record(r.Queued(text, "reminder"))

    def recorded(self, record: r.Record) -> None:
        match record:
            case r.Replied():
                world, calls = self.session.world, self.session.state.calls.values()
                self._batch = {call.id: shapes.call_fields(world, call) for call in calls}
                self._began, self._requested = {}, set()
            case r.CallStarted():
                self._began[record.call] = record.time
            case r.CallEnded() if fields := self._batch.get(record.call):
                was_cut_short = record.outcome == "interrupted" and record.call in self._began
                if was_cut_short and not self.session.main.is_ending:
                    failure = {**fields, "error": record.text, "is_interrupt": True}
                    self._hooks.notify("PostToolUseFailure", **failure)
                fields["tool_response"] = record.text
            case r.TurnEnded():
                self._batch, self._stop = {}, None


def _ruling_of(outcome: Outcome) -> Ruling | None:
    if outcome.blocks:
        return Ruling("deny", f"A hook blocked this call: {outcome.block}")
    # A guard that did not answer has not agreed.
    if outcome.unanswered and outcome.permission != "deny":
        return Ruling("ask", outcome.unanswered[0])
    if outcome.permission and outcome.permission != "defer":
        return Ruling(outcome.permission, outcome.permission_reason)
    return None
