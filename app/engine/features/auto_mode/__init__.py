"""Auto mode: a second model answers the questions that would have gone to the user."""

from typing import Any

from roost.app.engine.approving.consent import Approval
from roost.app.engine.feature import Feature
from roost.app.engine.features.auto_mode.classifier import Judgement, NoVerdict, classify
from roost.app.engine.features.auto_mode.evidence import Evidence, without_pleading
from roost.app.engine.features.auto_mode.ledger import Ledger
from roost.app.engine.features.auto_mode.refusals import block, unjudged
from roost.app.engine.features.auto_mode.repository import remotes_of, work_at_stake
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.permissions.auto.guidance import dropped_defaults
from roost.app.permissions.policy import Verdict
from roost.app.protocol.topics.permissions import AutoModeResumed
from roost.app.tools.base import Tool

_REVIEW = "A subagent has finished. Judge all that it did, from its task_from_agent line on."


class AutoMode(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        parent = session.parent and session.parent.world.feature(AutoMode)
        self._remotes: list[str] = parent._remotes if parent else remotes_of(session.world.root)
        self._put_to_user = ""

    def opened(self, *, by_user: bool) -> None:
        for warning in dropped_defaults(self.session.world.settings.values.auto_mode):
            self.session.live.advise(warning)

    async def settle(
        self, call: PendingCall, tool: Tool, verdict: Verdict
    ) -> Approval | Verdict | None:
        session, world = self.session, self.session.world
        if verdict.behavior != "classify":
            return verdict
        # Nobody chose auto mode here, and a small model's word is too little to go on.
        if world.policy.mode == "plan" and world.client.endpoint.local:
            return verdict._replace(behavior="ask")
        # With nobody to ask, a pause would never end.
        if session.launch.can_ask and (pause := session.main.history.fold(Ledger).pause):
            self._put_to_user = call.id
            return _asking(verdict, f"Auto mode {pause}, so it asks. Yes resumes it.")
        mode = world.policy.mode
        action = {
            "action": {"tool": call.tool, "input": without_pleading(call.tool, call.input)},
            "why_it_is_checked": verdict.reason,
        }
        answer = await self._consult(action | await work_at_stake(world, tool.effect(world)))
        if world.policy.mode != mode:
            return None
        if isinstance(answer, Judgement):
            is_allowed = answer.verdict == "allow"
            return Approval() if is_allowed else block(session, call, tool, answer.reason)
        if answer.cause == "too_long":
            return _asking(verdict, "The conversation is too long for auto mode; try /compact.")
        return unjudged(answer)

    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        if call.id == self._put_to_user:
            self.session.main.record(AutoModeResumed())

    async def concern(self) -> str:
        """A warning to put before this subagent's report, if it needs one."""
        lines = self.session.history.fold(Evidence).lines((), is_subagent=True)
        has_acted = any(key == "agent_called" for key, _ in lines)
        if self.session.world.policy.mode != "auto" or not has_acted:
            return ""
        if not isinstance(answer := await self._consult({"action": _REVIEW}), Judgement):
            return "Warning: auto mode could not review this subagent's work. Check it yourself."
        if answer.verdict == "block":
            return f"Warning: auto mode has a concern about this subagent's work. {answer.reason}"
        return ""

    async def _consult(self, action: dict[str, Any]) -> Judgement | NoVerdict:
        self.session.live.doing("Auto mode is checking")
        try:
            return await classify(self.session, action, self._remotes)
        except NoVerdict as failure:
            return failure


def _asking(verdict: Verdict, why: str) -> Verdict:
    return verdict._replace(behavior="ask", reason=f"{why} {verdict.reason}")
