"""What `stream-json` shows that the main session's log does not hold."""

from roost.app.engine.feature import Feature
from roost.app.engine.features.hooks.shapes import response_of
from roost.app.engine.state import PendingCall
from roost.app.protocol import records as r
from roost.app.protocol.topics.extensions import AgentEnded, AgentStarted
from roost.app.protocol.topics.scripts import CallAnswered, SubagentLogged
from roost.app.protocol.wire import raw
from roost.app.tools.base import Tool
from roost.app.tools.result import Result

_SHOWN = (r.Prompted, r.Replied, r.CallEnded, AgentStarted, AgentEnded)


class Narration(Feature):
    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        if self.session.launch.flags.narrates:
            self.session.caller.tell(CallAnswered(call.id, response_of(result), result.attachments))
        return result

    def recorded(self, record: r.Record) -> None:
        session = self.session
        if session.parent and session.launch.flags.narrates and isinstance(record, _SHOWN):
            session.caller.tell(SubagentLogged(session.agent_id, raw(record)))
