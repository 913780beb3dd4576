"""Signing in to a server: a page in the browser, and the redirect that comes back from it."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from roost.app.extensions.mcp.definitions import Definition
from roost.app.extensions.mcp.host import Host, ServerError
from roost.app.extensions.mcp.sdk.failures import explained
from roost.app.extensions.mcp.sdk.oauth import auth_for
from roost.app.extensions.mcp.sdk.web import trusted_by

_HEAD = b"HTTP/1.0 %s\r\nContent-Type: text/plain\r\n\r\n"
_DONE = _HEAD % b"200 OK" + b"You can close this tab and go back to Roost."
_NOT_FOUND = _HEAD % b"404 Not Found"


@dataclass
class Attempt:
    url: str = ""
    """The page that the user must visit."""
    callback: str = ""
    state: str = ""
    redirect: asyncio.Future[str] = field(default_factory=asyncio.Future)

    def take(self, address: str) -> bool:
        """False if this is not where the page sent the browser."""
        query = address.strip().partition("?")[2].partition("#")[0]
        is_ours = ("state", self.state) in parse_qsl(query)
        if is_ours and not self.redirect.done():
            self.redirect.set_result(f"{self.callback}?{query}")
        return is_ours

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError):
            request = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 10)
            target = request.decode("latin-1").partition(" ")[2].partition(" ")[0]
            writer.write(_DONE if self.take(target) else _NOT_FOUND)
            await writer.drain()


@asynccontextmanager
async def signing_in(server: Definition, host: Host, challenge: Any) -> AsyncIterator[Attempt]:
    """If the attempt has its `redirect` when the block ends, the tokens are fetched and stored."""
    attempt, browser_id = Attempt(), os.urandom(16).hex()
    await _prepare(server, host)
    port = server.spec.oauth.callback_port
    try:
        listener = await asyncio.start_server(attempt.serve, "127.0.0.1", port)
    except OSError as error:
        raise ServerError(f"Cannot listen on its callbackPort, {port}: {error}") from None
    with closing(listener):
        attempt.callback = f"http://localhost:{listener.sockets[0].getsockname()[1]}/callback"
        with _explaining(server):
            auth = auth_for(server, host)
            request = await auth.start_authorization(
                challenge, session_id=browser_id, redirect_uri=attempt.callback
            )
        if urlsplit(request.url).scheme not in ("http", "https"):
            raise ServerError("Its sign-in page is not a web address.")
        attempt.url, attempt.state = request.url, request.state
        yield attempt
    if attempt.redirect.done():
        with _explaining(server):
            await auth.finish_authorization(attempt.redirect.result(), session_id=browser_id)


async def sign_out(server: Definition, host: Host) -> None:
    await _prepare(server, host)
    with _explaining(server):
        await auth_for(server, host).delete_tokens()


async def _prepare(server: Definition, host: Host) -> None:
    if server.spec.type not in ("http", "sse"):
        raise ServerError(f"{server.name} is a {server.spec.type} server, so it has no sign-in.")
    if server.hold in ("blocked", "untrusted", "unapproved", "rejected"):
        raise ServerError(f"{server.name} may not be used here. `roost mcp list` says why.")
    await asyncio.to_thread(trusted_by, host.env())


@contextmanager
def _explaining(server: Definition) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ServerError(f"{server.name}: {explained(error, server)}") from None
