"""A monitor that listens to a WebSocket."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from roost.app.model.route import Route, certificates, keyless_route
from roost.app.tools.background import Task
from roost.app.tools.errors import ToolError
from roost.app.tools.shell.relay import FLOODED, Relay
from roost.app.tools.web.addresses import is_private, resolve, split_url
from roost.app.tools.workspace import Workspace

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

_GATHER_SECONDS = 1
_MOST_GATHERED = 100


def check_socket_url(url: str, addresses: tuple[str, ...] = ()) -> str:
    host = split_url(url, ("wss", "ws")).hostname or ""
    if any(map(is_private, (host, *addresses))):
        raise ToolError(f"{host} is a private or local address, which Monitor never connects to.")
    return host


async def listen(
    workspace: Workspace,
    task_id: str,
    description: str,
    url: str,
    protocols: list[str],
    seconds: float | None,
) -> Task:
    route = keyless_route(url.replace("ws", "http", 1), workspace.env)
    addresses = await resolve(check_socket_url(url), has_proxy=bool(route.proxy))
    check_socket_url(url, tuple(addresses))
    connection = await connect_to(url, protocols, route, addresses)
    recent: deque[str] = deque(maxlen=20)
    task = Task(task_id, "monitor", description, connection.close, lambda: "\n".join(recent))
    name, announce = f"Monitor {task_id} ({description})", workspace.jobs.wake

    async def watch() -> None:
        async with connection:
            outcome = await relay_messages(connection, Relay(name, announce), recent, seconds)
        workspace.tasks.end(task, outcome)
        if not task.is_stopped:
            announce(f"{name} {outcome}.")

    workspace.jobs.keep(watch())
    return workspace.tasks.add(task)


async def connect_to(
    url: str, protocols: list[str], route: Route, addresses: list[str]
) -> "ClientConnection":
    from websockets import Subprotocol, WebSocketException
    from websockets.asyncio.client import connect

    class ConnectDirectly(connect):
        def process_redirect(self, exc: Exception) -> Exception:
            return exc

    options: dict[str, Any] = {} if route.proxy else {"host": addresses[0]}
    if url.lower().startswith("wss"):
        options["ssl"] = await asyncio.to_thread(certificates, route)
    offered = [*map(Subprotocol, protocols)] or None
    try:
        return await ConnectDirectly(url, subprotocols=offered, proxy=route.proxy, **options)
    except (OSError, ValueError, WebSocketException) as error:
        raise ToolError(f"Cannot connect to {url}: {str(error) or 'timed out'}") from None


async def relay_messages(
    connection: "ClientConnection", relay: Relay, recent: deque[str], seconds: float | None
) -> str:
    """How it ended."""
    from websockets import ConnectionClosed

    gathered: list[str] = []

    async def receive() -> None:
        message = await connection.recv()
        gathered.append(message if isinstance(message, str) else f"[{len(message):,} bytes]")
        recent.append(gathered[-1][:1000])

    try:
        async with asyncio.timeout(seconds):
            while not relay.is_flooded:
                await receive()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_GATHER_SECONDS):
                        while len(gathered) < _MOST_GATHERED:
                            await receive()
                relay.send("\n".join(gathered))
                gathered.clear()
        outcome = FLOODED
    except TimeoutError:
        outcome = "reached its time limit"
    except ConnectionClosed:
        outcome = f"was closed with code {connection.close_code}"
    relay.send("\n".join(gathered))
    return outcome
