"""The ways to reach a server, by its `type`. A session adds its own to `Host.carriers`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.headers import headers_for
from roost.app.extensions.mcp.host import LARGEST_MESSAGE, Carrier, Channel, Host, ServerError
from roost.app.extensions.mcp.sdk.oauth import auth_for
from roost.app.extensions.mcp.sdk.streams import Incoming, over
from roost.app.extensions.mcp.sdk.web import http_client, trusted_by
from roost.app.extensions.mcp.stdio import stdio
from roost.app.model.route import proxy_for


@asynccontextmanager
async def _websocket(server: Definition, host: Host) -> AsyncIterator[Channel]:
    from websockets import Subprotocol
    from websockets.asyncio.client import connect

    url, env = server.spec.url, host.env()
    async with connect(
        url,
        subprotocols=[Subprotocol("mcp")],
        additional_headers=await headers_for(server, host),
        proxy=proxy_for(f"http{url[2:]}", env),
        ssl=await asyncio.to_thread(trusted_by, env) if url.lower().startswith("wss") else None,
        max_size=LARGEST_MESSAGE,
        close_timeout=1,
    ) as socket:
        yield Channel(aiter(socket), socket.send)


CARRIERS: dict[str, Carrier] = {"stdio": stdio, "ws": _websocket}


class Transport:
    def __init__(self, server: Definition, host: Host) -> None:
        self._server, self._host = server, host
        self.remarks: Callable[[], str] = lambda: ""
        self.last_status = 0
        """Of the last HTTP request that carried a message."""
        self.can_sign_in = False

    async def open(self, stack: AsyncExitStack) -> tuple[Incoming, Any]:
        server, kind = self._server, self._server.spec.type
        if kind in ("http", "sse"):
            return await self._open_http(stack)
        if not (carrier := (CARRIERS | self._host.carriers).get(kind)):
            raise ServerError(f"A server of type {kind} needs a program that drives Roost.")
        channel = await stack.enter_async_context(carrier(server, self._host))
        self.remarks = channel.remarks
        return await stack.enter_async_context(over(channel))

    async def _open_http(self, stack: AsyncExitStack) -> tuple[Incoming, Any]:
        server, host, url = self._server, self._host, self._server.spec.url
        headers = await headers_for(server, host)
        await asyncio.to_thread(trusted_by, host.env())
        self.can_sign_in = "authorization" not in headers and not httpx2.URL(url).userinfo
        client = http_client(
            host.env(),
            # The limit on a message counts the bytes that arrive.
            headers={"accept-encoding": "identity", **headers},
            auth=auth_for(server, host) if self.can_sign_in else None,
            event_hooks={"response": [self._note]},
        )
        limit: Any = {"max_sse_event_size": LARGEST_MESSAGE}
        if server.spec.type == "sse":
            transport = sse_client(url, httpx_client_factory=lambda *_, **__: client, **limit)
        else:
            await stack.enter_async_context(client)
            transport = streamable_http_client(url, http_client=client, **limit)
        streams: tuple[Incoming, Any] = await stack.enter_async_context(transport)
        return streams

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" or self._server.spec.type == "sse":
            self.last_status = response.status_code
