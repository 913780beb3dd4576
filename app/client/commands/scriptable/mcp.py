from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.protocol.topics.mcp import ListServers, ManageServer, ServerAction, action_in


@command("/mcp")
async def mcp(session: AnySession, action: str = "") -> None:
    """List the MCP servers, or reconnect, enable, disable, login or logout one"""
    if action:
        await manage(session, *action_in(action))
    else:
        servers = (await session.request(ListServers(session.id, waits=True))).servers
        session.note("info", "\n".join(map(str, servers)) or "No MCP server is configured.")


async def manage(session: AnySession, action: ServerAction, server: str) -> None:
    session.note("info", await session.request(ManageServer(session.id, action, server)))
