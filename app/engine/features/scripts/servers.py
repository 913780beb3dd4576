"""MCP servers that live in the program that runs the session."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.session import Session
from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import Channel, Host, Json

_INTERNAL_ERROR = -32603


class CallersServers(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        if not session.launch.interactive:
            session.world.feature(McpServers).host.carriers["sdk"] = self._connect

    @asynccontextmanager
    async def _connect(self, definition: Definition, host: Host) -> AsyncIterator[Channel]:
        replies = asyncio.Queue[bytes]()
        exchanges: set[asyncio.Task[None]] = set()

        async def exchange(message: Json) -> None:
            reply = await self._ask(definition.name, message)
            # The program acknowledges a notification too, which the MCP client would not expect.
            if "id" in message and "method" in message:
                replies.put_nowait(msgspec.json.encode(reply))

        async def send(text: str) -> None:
            exchanges.add(task := asyncio.create_task(exchange(msgspec.json.decode(text))))
            task.add_done_callback(exchanges.discard)

        async def incoming() -> AsyncIterator[bytes]:
            while True:
                yield await replies.get()

        try:
            yield Channel(incoming(), send)
        finally:
            for task in exchanges:
                task.cancel()

    async def _ask(self, server: str, message: Json) -> object:
        request = {"subtype": "mcp_message", "server_name": server, "message": message}
        try:
            if reply := (await self.session.caller.ask(request)).get("mcp_response"):
                return reply
            cause = "The answer had no mcp_response."
        except RoostError as failure:
            cause = str(failure)
        error = {"code": _INTERNAL_ERROR, "message": cause}
        return {"jsonrpc": "2.0", "id": message.get("id"), "error": error}
