"""Attaching the resources that a prompt names as `@server:uri`."""

import re

from roost.app.config.errors import RoostError
from roost.app.engine.features.mcp.content import as_mention
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.mcp.tools import ReadMcpResourceTool
from roost.app.engine.session import Session
from roost.app.extensions.mcp.server import Server
from roost.app.protocol.topics.prompt import Mention

_MOST_ATTACHED = 20


async def resources_in(session: Session, text: str) -> list[Mention]:
    if not (servers := await session.world.feature(McpServers).found()):
        return []
    names = "|".join(map(re.escape, sorted(servers, key=len, reverse=True)))
    named = dict.fromkeys(re.findall(rf"(?<![^\s(])@({names}):(\S+?)[.,;:!?)]*(?!\S)", text))
    return [await _attach(session, servers[name], uri) for name, uri in [*named][:_MOST_ATTACHED]]


async def _attach(session: Session, server: Server, uri: str) -> Mention:
    subject, world = f"{server.name}:{uri}", session.world
    read = ReadMcpResourceTool(server.name, uri)
    try:
        # The text may have been pasted from anywhere, so it reaches no further than the model.
        verdict = world.policy.decide(type(read).__name__, read.effect(world))
        if verdict.behavior != "allow":
            raise RoostError(verdict.reason)
        contents = (await server.read(uri))["contents"]
    except RoostError as error:
        return Mention(subject, f"{subject} was not attached. {error}", "not attached", True)
    return await as_mention(session, subject, f"The user attached {subject}:", contents)
