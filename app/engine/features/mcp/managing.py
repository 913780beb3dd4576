"""What the user can do to a server."""

import asyncio

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.engine.features.mcp.approving import ask_for_approval
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.session import Session
from roost.app.extensions.mcp.browser import open_in_browser
from roost.app.extensions.mcp.files import save_switch
from roost.app.extensions.mcp.server import Server, load_sdk
from roost.app.protocol.dialogs import Choice, Code, Dialog, Field, Prose
from roost.app.protocol.topics.mcp import ServerAction

_PASTE = Choice("paste", "Paste the address that it ends on", fields=(Field("url", "Address"),))


async def manage(session: Session, action: ServerAction, name: str) -> str:
    """Gives a line for each server, once it has connected or failed."""
    servers = session.world.feature(McpServers)
    await servers.refresh()
    is_all = name == "all" and name not in servers.all and action not in ("login", "logout")
    names = list(servers.all) if is_all else [servers.named(name).name]
    for each in names:
        await _act(session, action, servers.named(each))
    changed = [servers.named(each) for each in names]
    await asyncio.gather(*(server.settled() for server in changed))
    return session.mask("\n".join(map(str, changed))) or "No MCP server is configured."


async def _act(session: Session, action: ServerAction, server: Server) -> None:
    if action == "login":
        await _sign_in(session, server)
    elif action == "logout":
        await load_sdk()
        from roost.app.extensions.mcp.sdk.sign_in import sign_out

        await sign_out(server.definition, server.host)
    elif action == "enable" and server.status in ("unapproved", "rejected"):
        if not session.launch.interactive:
            raise RoostError(f"{server.name} was refused. Approve it with /mcp in the desktop.")
        await ask_for_approval(session, server.definition)
    elif action != "reconnect" and server.definition.scope != "flag":
        await asyncio.to_thread(save_switch, session.launch, server.name, is_on=action == "enable")
    if action == "disable" and not server.definition.hold:
        await server.stop()
    elif action != "enable" or server.status != "connected":
        server.restart()
    await session.world.feature(McpServers).refresh()


async def _sign_in(session: Session, server: Server) -> None:
    if not session.launch.interactive:
        raise RoostError(f"Signing in needs a person. Run `roost mcp login {server.name}`.")
    await load_sdk()
    from roost.app.extensions.mcp.sdk.sign_in import signing_in

    async with signing_in(server.definition, server.host, server.challenge) as attempt:
        await open_in_browser(attempt.url, session.launch)
        attempt.redirect.add_done_callback(lambda _: session.questions.reconsider())
        body = Prose("Go on in your browser. If none has opened, visit:"), Code(attempt.url)
        choices = Choice("cancel", "Stop waiting"), _PASTE
        dialog = Dialog(f"Sign in to {server.name}", body, choices, "cancel", link=attempt.url)
        while not attempt.redirect.done():
            answer = await session.questions.ask(dialog, is_moot=attempt.redirect.done)
            if answer and answer.choice == "cancel":
                return
            if answer and not attempt.take(answer.values.get("url", "")):
                problem = "That is not the address that this sign-in ended on."
                dialog = replace(dialog, problem=problem, selected=1)
        session.live.changed()
    message = f"Signed in to {server.name}."
    session.hooks.notify("Notification", notification_type="auth_success", message=message)
