"""Between a transport and the SDK's client: pacing what arrives, and noticing when it ends."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from roost.app.extensions.mcp.host import Channel, ServerError

Incoming = AsyncIterable[SessionMessage | Exception | None]
Streams = tuple[Any, Any]
# A flood then backs up into the server, and takes a small share of the worker.
_MESSAGES_A_TENTH = 50


@asynccontextmanager
async def over(channel: Channel) -> AsyncIterator[tuple[Incoming, Any]]:
    outgoing, unsent = anyio.create_memory_object_stream[SessionMessage](16)

    async def write() -> None:
        async for each in unsent:
            await channel.send(each.message.model_dump_json(by_alias=True, exclude_unset=True))

    with outgoing, unsent:
        writer = asyncio.create_task(write())
        try:
            yield (_parsed(text) async for text in channel.incoming), outgoing
        finally:
            writer.cancel()


def _parsed(text: str | bytes) -> SessionMessage | None:
    """Many servers print a banner or their log where only messages belong."""
    whole = text.decode(errors="replace") if isinstance(text, bytes) else text
    with suppress(ValueError):
        return SessionMessage(jsonrpc_message_adapter.validate_json(whole, by_name=False))
    return None


@asynccontextmanager
async def paced(
    incoming: Incoming, outgoing: Any, on_end: Callable[[Exception], object]
) -> AsyncIterator[Streams]:
    relayed, received = anyio.create_memory_object_stream[SessionMessage | Exception](0)

    async def relay() -> None:
        count, began = 0, time.monotonic()
        with relayed:
            try:
                async for message in incoming:
                    if message:
                        await relayed.send(message)
                    if (count := count + 1) % _MESSAGES_A_TENTH == 0:
                        await asyncio.sleep(max(began + 0.1 - time.monotonic(), 0))
                        began = time.monotonic()
                on_end(ServerError("It closed the connection."))
            except (anyio.BrokenResourceError, anyio.ClosedResourceError):
                pass
            except Exception as error:
                on_end(error)

    with received:
        task = asyncio.create_task(relay())
        try:
            yield received, outgoing
        finally:
            task.cancel()
            await asyncio.wait([task])
