"""`--permission-prompt-tool`: a program answers in place of the user."""

from typing import Any

import msgspec

from roost.app.config.errors import RoostError
from roost.app.engine.approving.consent import Approval
from roost.app.engine.approving.delegated_answers import take_answer
from roost.app.engine.feature import Feature
from roost.app.engine.features.hooks import shapes
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.extensions.hooks.outcome import PermissionAnswer
from roost.app.permissions.effects import NeedsPerson, Touches
from roost.app.permissions.policy import Verdict
from roost.app.tools.base import Tool


def _locate(session: Session, name: str) -> tuple[str, str]:
    """The server, and its own name for the tool."""
    server = session.world.feature(McpServers).behind(name)
    if server and (tool := name.removeprefix(server.definition.prefix)) in server.entry().tools:
        return server.name, tool
    state = f" {server}" if server else ""
    raise RoostError(f"--permission-prompt-tool: there is no MCP tool {name}.{state}")


async def _consult(session: Session, name: str, about: dict[str, Any]) -> object:
    result = await session.world.feature(McpServers).call_tool(*_locate(session, name), about)
    text = "".join(block.get("text", "") for block in result.get("content", ()))
    if result.get("isError"):
        raise RoostError(text)
    return msgspec.json.decode(text)


class ProgramApprovals(Feature):
    _approved: tuple[str, dict[str, Any]] | None = None

    async def before_request(self) -> None:
        """A mistyped name should not come to light as a run of denials."""
        if (name := self.session.launch.flags.permission_prompt_tool) and name != "stdio":
            _locate(self.session, name)

    def offers(self, tool: str) -> bool:
        return tool != self.session.launch.flags.permission_prompt_tool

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
        except (RoostError, msgspec.DecodeError) as error:
            reason = f"The request for permission failed: {error}"
            return Approval(f"Not run. {reason}", reason)
        if answer.updated_input in (shown, {}):
            answer = msgspec.structs.replace(answer, updated_input=None)
        judged = call.input
        approval = await take_answer(session, call, answer, "the host program")
        self._approved = None if call.input is judged else (call.id, call.input)
        return approval.by_user(for_good=bool(answer.updated_permissions))

    async def _ask(
        self, call: PendingCall, shown: dict[str, Any], tool: Tool, verdict: Verdict
    ) -> object:
        session, effect = self.session, tool.effect(self.session.world)
        about = {"tool_name": call.tool, "input": shown, "tool_use_id": call.id}
        if (name := session.launch.flags.permission_prompt_tool) != "stdio":
            if isinstance(effect, NeedsPerson):
                raise RoostError("Only a person can answer this, and nobody is here.")
            return await _consult(session, name or "", about)
        return await session.caller.ask(
            {
                "subtype": "can_use_tool",
                **about,
                "permission_suggestions": shapes.suggestions(verdict.offer),
                "blocked_path": str(effect.target) if isinstance(effect, Touches) else None,
                "decision_reason": verdict.reason,
                **({"agent_id": session.agent_id} if session.parent else {}),
            }
        )
