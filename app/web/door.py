"""Who gets in. The token is in the path, as a cookie would go to every port of the machine."""

import secrets
import socket
from hmac import compare_digest
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from roost.app.config.errors import RoostError
from roost.app.config.hosts import RemoteControl

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_EVERYWHERE = ("0.0.0.0", "::")
_HEADERS = {
    # xterm.js writes its own styles.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Door:
    def __init__(self, address: RemoteControl) -> None:
        self.prefix = f"/{secrets.token_urlsafe(16)}/"
        self._public = address.url.rstrip("/")
        self._name = socket.gethostname() if address.bind in _EVERYWHERE else address.bind
        public = _name_in(self._public)
        if address.url and not (public and self._public.count("/") == 2):
            raise RoostError(
                f"The URL is a scheme and a name, as in https://box.example: {address.url}"
            )
        if not address.bind:
            raise RoostError("Name an address to bind to. 0.0.0.0 is every one.")
        self._names = {*_LOOPBACK, self._name.lower(), public} - {""}

    @property
    def is_exposed(self) -> bool:
        return self._name not in _LOOPBACK

    def link(self, port: int) -> str:
        name = f"[{self._name}]" if ":" in self._name else self._name
        return (self._public or f"http://{name}:{port}") + self.prefix

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._admits(request):
            raise web.HTTPForbidden(text="Open the link that Roost printed.\n")
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    def _admits(self, request: web.Request) -> bool:
        given = request.raw_path[: len(self.prefix)].encode(errors="replace")
        # Any port, because a tunnel's near end may have another.
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        if (
            not compare_digest(given, self.prefix.encode())
            or _name_in(f"//{host}") not in self._names
        ):
            return False
        if origin is None:
            return "Upgrade" not in request.headers
        return origin in (f"http://{host}", f"https://{host}", self._public or None)


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
