"""HTTP clients that follow a session's proxy and certificates, rather than the worker's."""

import ssl
from collections.abc import AsyncIterator, Mapping
from functools import lru_cache
from typing import Any

import httpx2

from roost.app.extensions.mcp.host import LARGEST_MESSAGE, TOO_LARGE, ServerError
from roost.app.model.route import Route, certificates, keyless_route


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > LARGEST_MESSAGE:
                raise ServerError(TOO_LARGE)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


class _Routed(httpx2.AsyncBaseTransport):
    """A sign-in involves other hosts, and each may have its own proxy."""

    def __init__(self, env: Mapping[str, str], verify: ssl.SSLContext) -> None:
        self._env, self._verify = env, verify
        self._pools: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy = keyless_route(str(request.url), self._env).proxy
        if proxy not in self._pools:
            self._pools[proxy] = httpx2.AsyncHTTPTransport(verify=self._verify, proxy=proxy)
        response = await self._pools[proxy].handle_async_request(request)
        # The SDK limits each event of a stream, but not a plain body.
        if "text/event-stream" not in response.headers.get("content-type", ""):
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = _Capped(response.stream)
        return response

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


def trusted_by(env: Mapping[str, str]) -> ssl.SSLContext:
    """Slow the first time, so call it on a thread."""
    return _certificates(keyless_route("https://localhost", env))


@lru_cache(maxsize=8)
def _certificates(route: Route) -> ssl.SSLContext:
    return certificates(route)


def http_client(env: Mapping[str, str], **options: Any) -> httpx2.AsyncClient:
    # How long an answer may take is up to whoever asks.
    timeout, transport = httpx2.Timeout(30, read=None), _Routed(env, trusted_by(env))
    return httpx2.AsyncClient(transport=transport, trust_env=False, timeout=timeout, **options)
