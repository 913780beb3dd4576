from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.mcp.managing import manage
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.protocol.topics.mcp import ListServers, ManageServer, ServerEntry


@handles
async def list_servers(peer: Peer, request: ListServers) -> list[ServerEntry]:
    servers = peer.host.driver(request.session).session.world.feature(McpServers)
    await servers.refresh()
    return [server.entry() for server in servers.all.values()]


@handles
async def manage_server(peer: Peer, request: ManageServer) -> str:
    session = peer.host.driver(request.session).session
    return await manage(session, request.action, request.server)
