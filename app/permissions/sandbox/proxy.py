"""A confined command's only way to the network: an HTTP proxy that checks each destination."""

import asyncio
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from roost.app.model.route import proxy_for
from roost.app.permissions.sandbox.hosts import Host

_HOP_HEADERS = (b"connection:", b"proxy-", b"host:")
_START_SECONDS = 60
_CHUNK = 65_536


class Proxy:
    def __init__(self, refusal: Callable[[Host], Awaitable[str]], env: Mapping[str, str]) -> None:
        """`refusal` says why a host may not be reached, or nothing if it may."""
        self.refused: dict[Host, str] = {}
        self._refusal = refusal
        self._env = env
        self._connections: set[asyncio.Task[object]] = set()

    async def serve(self, port: socket.socket, until: Awaitable[object]) -> None:
        try:
            with closing(await asyncio.start_server(self._answer, sock=port)):
                await until
        finally:
            for connection in self._connections:
                connection.cancel()

    async def serve_launcher(self, door: socket.socket) -> None:
        """Serve the port that the sandbox's launcher hands over, while its command runs."""
        loop = asyncio.get_running_loop()
        with door:
            try:
                async with asyncio.timeout(_START_SECONDS):
                    link, _ = await loop.sock_accept(door)
            except TimeoutError:
                return
        with link:
            link.settimeout(5)
            _, descriptors, _, _ = await asyncio.to_thread(socket.recv_fds, link, 1, 1)
            link.setblocking(False)
            for descriptor in descriptors:
                await self.serve(socket.socket(fileno=descriptor), loop.sock_recv(link, 1))

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if task := asyncio.current_task():
            self._connections.add(task)
            task.add_done_callback(self._connections.discard)
        # The server of Python 3.11 logs a cancelled handler as a failure.
        with closing(writer), suppress(asyncio.CancelledError):
            try:
                await self._forward(reader, writer)
            except (ValueError, EOFError, asyncio.LimitOverrunError):
                _reply(writer, "400 Bad Request", "That is not a request for a proxy.")
            except OSError as error:
                _reply(writer, "502 Bad Gateway", str(error))

    async def _forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first, *headers = (await reader.readuntil(b"\r\n\r\n")).strip().split(b"\r\n")
        method, target, version = first.decode("ascii").split(" ")
        is_tunnel = method == "CONNECT"
        url = urlsplit(f"https://{target}" if is_tunnel else target)
        if not (host := Host.parse(url.netloc, 443 if is_tunnel else 80)) or "*" in host.name:
            raise ValueError(target)
        if why := await self._refusal(host):
            self.refused[host] = why
            _reply(writer, "403 Forbidden", f"Roost's sandbox blocked {host}: {why}")
            return
        # One request to a connection, so that each destination is checked.
        headers = [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
        headers.append(f"Host: {url.netloc}".encode())
        if not is_tunnel:
            headers.append(b"Connection: close")
        if upstream := proxy_for(url.geturl(), self._env):
            host, credentials = _upstream(upstream)
            headers += credentials
        elif not is_tunnel:
            target = url._replace(scheme="", netloc="", path=url.path or "/").geturl()
        far_reader, far_writer = await asyncio.open_connection(*host)
        with closing(far_writer):
            if is_tunnel and not upstream:
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                request = f"{method} {target} {version}".encode()
                far_writer.write(b"\r\n".join([request, *headers, b"", b""]))
            await asyncio.gather(_relay(reader, far_writer), _relay(far_reader, writer))


def open_door(path: Path) -> socket.socket:
    """Where one launcher hands over its port."""
    door = socket.create_server(str(path), family=socket.AF_UNIX)
    door.setblocking(False)
    return door


def _upstream(url: str) -> tuple[Host, list[bytes]]:
    """The user's own proxy, and the header that it needs."""
    parts = urlsplit(url)
    secret = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
    header = [b"Proxy-Authorization: Basic " + secret] if parts.username else []
    return Host(parts.hostname or "", parts.port or 80), header


def _reply(writer: asyncio.StreamWriter, status: str, text: str) -> None:
    writer.write(f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{text}\n".encode())


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(_CHUNK):
            sink.write(data)
            await sink.drain()
    with suppress(OSError):
        sink.write_eof()
