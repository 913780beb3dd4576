"""Getting a request of many megabytes through the SDK without holding the loop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import anthropic
import httpx2
import msgspec

from roost.app.model.request import Body
from roost.app.model.route import Route

_PIECE = 256 << 10
_withheld: ContextVar[memoryview | None] = ContextVar("withheld", default=None)


@contextmanager
def payload_of(body: Body, route: Route) -> Iterator[dict[str, Any]]:
    """The arguments with which to post it, inside this block and through an `HttpClient`."""
    if not (route.cloud and route.cloud.provider in ("bedrock", "vertex")):
        yield {"content": body.data}
        return
    # Their clients move the model from the body to the URL, and copy every object to do so.
    token = _withheld.set(memoryview(body.data)[body.messages_at :])
    try:
        yield {"body": msgspec.json.decode(body.data[: body.messages_at] + b"}")}
    finally:
        _withheld.reset(token)


class HttpClient(anthropic.DefaultAsyncHttpxClient):
    def build_request(self, *arguments: Any, **options: Any) -> httpx2.Request:
        """Put back the messages that the SDK was not shown, before the request is signed."""
        if messages := _withheld.get():
            options["content"] = options["content"].removesuffix(b"}") + messages
        return super().build_request(*arguments, **options)


def send_in_pieces(request: httpx2.Request) -> None:
    if len(request.content) > _PIECE:
        request.stream = _Pieces(request.content)


class _Pieces(httpx2.AsyncByteStream):
    def __init__(self, content: bytes) -> None:
        self._content = content

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for start in range(0, len(self._content), _PIECE):
            yield self._content[start : start + _PIECE]
            await asyncio.sleep(0)
