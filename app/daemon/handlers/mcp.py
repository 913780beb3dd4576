import asyncio

from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.mcp.managing import manage
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.protocol.topics.mcp import Listing, ListServers, ManageServer


@handles
async def list_servers(peer: Peer, request: ListServers) -> Listing:
    servers = peer.host.session(request.session).world.feature(McpServers)
    await servers.refresh()
    if request.waits:
        await asyncio.gather(*(server.settled() for server in servers.all.values()))
    return Listing([server.entry() for server in servers.all.values()], servers.problems)


@handles
async def manage_server(peer: Peer, request: ManageServer) -> str:
    session = peer.host.session(request.session)
    return await manage(session, request.action, request.server)
