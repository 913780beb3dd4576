"""Deciding whether a call runs: by policy, then by features such as auto mode, then by the user."""

import asyncio
from dataclasses import replace

from roost.app.config.settings import RuleText
from roost.app.engine.approving.consent import Approval, Decider, declined
from roost.app.engine.approving.offers import choice_for, take_up
from roost.app.engine.happenings import UserAsked
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Runs
from roost.app.permissions.policy import Ruling, Verdict
from roost.app.permissions.rules import parse_rules
from roost.app.protocol.dialogs import Choice, Dialog
from roost.app.protocol.records import Grant
from roost.app.tools.base import Tool


async def approve(
    session: Session, call: PendingCall, tool: Tool, ruling: Ruling | None = None
) -> Approval:
    if session.world.is_left_out(call.tool):
        return Approval(f"{call.tool} is not available in this session.", "left out by --tools")
    while not (approval := await _Hearing(session, call, tool, ruling).hold()):
        pass
    if approval.refusal:
        for feature in session.features:
            await feature.refused(call, tool, approval)
    return approval


class _Hearing:
    """One try at settling a call. It gives None if the facts changed before it could."""

    def __init__(
        self, session: Session, call: PendingCall, tool: Tool, ruling: Ruling | None
    ) -> None:
        self._session, self._world = session, session.world
        self._call, self._tool, self._ruling = call, tool, ruling
        self._world.reload_settings()
        self._effect = tool.effect(self._world)
        self._verdict = self._judge()
        self.is_over = asyncio.Event()

    async def hold(self) -> Approval | None:
        session, verdict = self._session, self._verdict
        is_hooks = self._ruling and self._ruling.behavior == verdict.behavior
        decider: Decider = "hook" if is_hooks else "config"
        if verdict.behavior == "allow":
            return Approval(decider=decider)
        if verdict.behavior == "deny":
            refusal = f"{verdict.reason} Do not try to do this another way."
            return Approval(refusal, verdict.reason, decider=decider)
        for feature in session.features:
            settled = await feature.settle(self._call, self._tool, verdict)
            if not isinstance(settled, Verdict):
                return settled if settled and (settled.refusal or self._still_holds()) else None
            verdict = settled
        if not session.launch.interactive:
            refusal = "Not run: this needs approval, and nobody is here to give it."
            return Approval(f"{refusal} {verdict.reason}", f"needs approval. {verdict.reason}")
        session.note(UserAsked(self._call))
        for feature in session.features:
            if approval := await feature.ask_user(self._call, self._tool):
                return approval.by_user()
        try:
            return await self._ask(verdict)
        finally:
            self.is_over.set()

    @property
    def rules_offered(self) -> tuple[str, ...]:
        return offer.rules if isinstance(offer := self._verdict.offer, Grant) else ()

    def would_be_allowed_by(self, rules: tuple[str, ...]) -> bool:
        call, policy = self._call, self._world.policy
        if not policy.is_trusted:
            return False
        added, _ = parse_rules(RuleText("allow", rule, "") for rule in rules)
        policy = replace(policy, rules=policy.rules.plus(added))
        return policy.decide(call.tool, self._effect, call.input, self._ruling).behavior == "allow"

    def _judge(self) -> Verdict:
        call = self._call
        return self._world.policy.decide(call.tool, self._effect, call.input, self._ruling)

    def _still_holds(self) -> bool:
        """While the call waited, a link may have been redirected or a rule added."""
        self._world.reload_settings()
        is_same = self._tool.effect(self._world) == self._effect
        return is_same and self._judge().need <= self._verdict.need

    def _is_moot(self) -> bool:
        self._world.reload_settings()
        behavior = self._judge().behavior
        if behavior == "classify":
            # Shift+Tab passes through plan mode, which must not run what the user was asked about.
            return self._verdict.behavior == "ask" and self._world.policy.mode == "auto"
        return behavior != "ask"

    async def _ask(self, verdict: Verdict) -> Approval | None:
        session, takes_comment = self._session, self._call.tool != "WebFetch"
        title, body = await self._tool.preview(self._world)
        choices = (
            Choice("yes", "Yes", "confirm:yes", takes_comment),
            *filter(None, [choice_for(session, verdict.offer)]),
            Choice("no", "No", "confirm:no", takes_comment),
        )
        is_command = isinstance(self._effect, Runs)
        dialog = Dialog(title, body, choices, "no", verdict.reason, explainable=is_command)
        session.main.questions.stakes[self._call.id] = self
        try:
            answer = await session.questions.ask(dialog, self._call.id, self._is_moot)
        finally:
            session.main.questions.stakes.pop(self._call.id, None)
        if answer and answer.choice == "no":
            return declined(answer).by_user()
        if not (answer and self._still_holds()):
            return None
        if answer.choice == "always":
            await take_up(session, verdict.offer)
        return Approval(comment=answer.comment.strip()).by_user(for_good=answer.choice == "always")
