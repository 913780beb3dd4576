"""The tools with which the model finds its way among the servers."""

import asyncio
import re
from typing import ClassVar

import msgspec

from roost.app.engine.features.mcp.calls import McpCall
from roost.app.engine.features.mcp.content import from_blocks
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.subagents.reports import harmless
from roost.app.permissions.effects import Harmless
from roost.app.protocol.dialogs import Body
from roost.app.protocol.text import counted
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.dispatcher import manual
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

_MOST_FOUND = 5
_MOST_SELECTED = 20


class _Lookup(Tool, frozen=True):
    read_only: ClassVar[bool] = True
    is_rare: ClassVar[bool] = True
    is_external: ClassVar[bool] = True

    def subject(self, workspace: Workspace) -> str:
        return " ".join(filter(None, msgspec.structs.astuple(self)))

    def effect(self, workspace: Workspace) -> Harmless:
        return Harmless(self.subject(workspace))

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        return f"Use {type(self).__name__} {self.subject(workspace)}?", ()


class ToolSearch(_Lookup, frozen=True):
    """Get the instructions and schemas of MCP tools, by keywords or as `select:name,name`."""

    query: str

    async def run(self, call: Invocation) -> Result:
        servers = call.workspace.feature(McpServers)
        world = servers.session.world
        offered = (world.tools[name] for name in world.offered_tools())
        found = self._among([tool for tool in offered if issubclass(tool, McpCall)])
        others = [str(s) for s in servers.all.values() if s.status != "connected"]
        lines = [*map(manual, found)] or ["No tool matches.", *others]
        return await from_blocks(servers.session, "ToolSearch", [{"text": "\n".join(lines)}])

    def _among(self, tools: list[type[McpCall]]) -> list[type[McpCall]]:
        words = re.findall(r"[\w-]+", self.query.lower().removeprefix("select:"))
        if self.query.startswith("select:"):
            return [tool for tool in tools if tool.__name__.lower() in words][:_MOST_SELECTED]

        def score(tool: type[McpCall]) -> int:
            name, about = tool.__name__.lower(), tool.offer.description.lower()
            return sum(3 * (word in name) + (word in about) for word in words)

        return sorted(filter(score, tools), key=score, reverse=True)[:_MOST_FOUND]


class WaitForMcpServers(_Lookup, frozen=True):
    """Wait for the MCP servers that are still connecting."""

    async def run(self, call: Invocation) -> Result:
        servers = call.workspace.feature(McpServers).all.values()
        await asyncio.gather(*(server.settled() for server in servers))
        return Result(harmless("\n".join(map(str, servers))), counted(len(servers), "server"))


class ListMcpResourcesTool(_Lookup, frozen=True):
    """List the resources of one MCP server, or of all."""

    server: str = ""

    async def run(self, call: Invocation) -> Result:
        servers = call.workspace.feature(McpServers)
        if self.server:
            await servers.named(self.server).ready()
        lines = [
            {"text": msgspec.json.encode({"server": name, **msgspec.to_builtins(each)}).decode()}
            for name, server in servers.all.items()
            if self.server in ("", name)
            for each in server.offers.resources
        ]
        return await from_blocks(servers.session, type(self).__name__, lines)


class ReadMcpResourceTool(_Lookup, frozen=True):
    """Read a resource of an MCP server."""

    server: str
    uri: str

    async def run(self, call: Invocation) -> Result:
        servers = call.workspace.feature(McpServers)
        answer = await servers.named(self.server).read(self.uri)
        return await from_blocks(servers.session, self.uri, answer["contents"])


LOOKUPS = (ToolSearch, WaitForMcpServers, ListMcpResourcesTool, ReadMcpResourceTool)
