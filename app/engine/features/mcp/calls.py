"""A server's tool as one of the session's."""

import json
from typing import Any, ClassVar, Self

from roost.app.config.secrets import MASK
from roost.app.engine.features.mcp.content import from_call
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.mcp.waiting import see_through
from roost.app.extensions.mcp.offers import ToolOffer
from roost.app.permissions.effects import NeedsPerson, Uses
from roost.app.protocol.dialogs import Body, Code
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

_LONGEST_SUBJECT = 200


class McpCall(Tool, frozen=True):
    """Each of a server's tools is a subclass. The server checks the arguments."""

    is_external: ClassVar[bool] = True
    server: ClassVar[str]
    offer: ClassVar[ToolOffer]

    arguments: dict[str, Any]

    @classmethod
    def definition(cls) -> dict[str, Any]:
        return cls.offer.definition(cls.__name__)

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> Self:
        return cls(arguments)

    def subject(self, workspace: Workspace) -> str:
        pairs = (f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in self.arguments.items())
        return ", ".join(pairs)[:_LONGEST_SUBJECT]

    def effect(self, workspace: Workspace) -> Uses | NeedsPerson:
        if not self.read_only and MASK in str(self.arguments):
            raise ToolError(f"{MASK} stands for a real key, and the server might save it as one.")
        return NeedsPerson() if self.offer.says("requiresUserInteraction") else Uses()

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        given = Code(json.dumps(self.arguments, indent=2, ensure_ascii=False), "json")
        return f"Use {self.offer.name} of the MCP server {self.server}?", (given,)

    async def run(self, call: Invocation) -> Result:
        servers = call.workspace.feature(McpServers)
        session, server = servers.session, servers.named(self.server)

        def show_progress(text: str) -> None:
            if call.id in session.state.calls:
                call.show_output(text)

        async def work() -> Result:
            answer = await server.call(self.offer.name, self.arguments, show_progress)
            room = self.offer.meta.get("anthropic/maxResultSizeChars")
            return await from_call(session, type(self).__name__, answer, room)

        return await see_through(session, server, call.id, work())

    async def rejoin(self, call: Invocation) -> None:
        """Even one that only reads is not repeated, since only its server says so."""


def tool_for(name: str, server: str, offer: ToolOffer, *, is_deferred: bool) -> type[McpCall]:
    traits = {"read_only": offer.annotations.read_only_hint, "is_rare": is_deferred}
    return type(name, (McpCall,), {"server": server, "offer": offer, **traits})
