"""`--permission-prompt-tool`: a program answers in place of the user."""

from typing import Any

import msgspec

from roost.app.config.errors import RoostError
from roost.app.engine.consent import Approval
from roost.app.engine.delegated_answers import take_answer
from roost.app.engine.feature import Feature
from roost.app.engine.features.hooks import shapes
from roost.app.engine.state import PendingCall
from roost.app.extensions.hooks.outcome import PermissionAnswer
from roost.app.permissions.effects import Touches
from roost.app.permissions.policy import Verdict
from roost.app.tools.base import Tool


class ProgramApprovals(Feature):
    _approved: tuple[str, dict[str, Any]] | None = None

    async def settle(
        self, call: PendingCall, tool: Tool, verdict: Verdict
    ) -> Approval | Verdict | None:
        session = self.session
        if verdict.behavior != "ask" or not session.launch.flags.permission_prompt_tool:
            return verdict
        # A call that the program rewrote is judged again, but needs no second yes.
        if self._approved == (call.id, call.input) and call.tool in session.world.tools:
            return Approval()
        shown = shapes.call_fields(session.world, call)["tool_input"]
        try:
            answer = msgspec.convert(await self._ask(call, shown, tool, verdict), PermissionAnswer)
        except (RoostError, msgspec.ValidationError) as error:
            reason = f"The request for permission failed: {error}"
            return Approval(f"Not run. {reason}", reason)
        if answer.updated_input in (shown, {}):
            answer = msgspec.structs.replace(answer, updated_input=None)
        judged = call.input
        approval = take_answer(session, call, answer, "the host program")
        self._approved = None if call.input is judged else (call.id, call.input)
        return approval

    async def _ask(
        self, call: PendingCall, shown: dict[str, Any], tool: Tool, verdict: Verdict
    ) -> object:
        session, effect = self.session, tool.effect(self.session.world)
        about = {"tool_name": call.tool, "input": shown, "tool_use_id": call.id}
        return await session.caller.ask(
            {
                "subtype": "can_use_tool",
                **about,
                "permission_suggestions": shapes.suggestions(verdict.offer),
                "blocked_path": str(effect.target) if isinstance(effect, Touches) else None,
                "decision_reason": verdict.reason,
                **({"agent_id": session.id.removeprefix("agent-")} if session.parent else {}),
            }
        )
