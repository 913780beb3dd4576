"""A blocking connection to a worker, for programs that should not pay for asyncio."""

import socket
from collections import deque
from typing import TypeVar, cast

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.runtime import Runtime
from roost.app.protocol.events import decode_event
from roost.app.protocol.handshake import PROTOCOL, Hello, Intent, Welcome, is_same_user, this_build
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Request
from roost.app.protocol.wire import Call, Disconnected, Push, Result, frames, line, raw

T = TypeVar("T")
_HANDSHAKE_SECONDS = 10


class Link:
    def __init__(
        self, connection: socket.socket, intent: Intent = "use", seconds: float = _HANDSHAKE_SECONDS
    ) -> None:
        self.socket = connection
        self._buffer = bytearray()
        self._unread: deque[Push | Result] = deque()
        self._calls = 0
        self.welcome = self._greet(intent, seconds)

    @classmethod
    def dial(
        cls, runtime: Runtime, intent: Intent = "use", seconds: float = _HANDSHAKE_SECONDS
    ) -> "Link | None":
        """None if no worker is listening. Raises TimeoutError if one is, but hangs."""
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(str(runtime.socket))
            if not is_same_user(connection):
                raise RoostError(f"{runtime.socket} belongs to another user.")
            return cls(connection, intent, seconds)
        except BaseException as error:
            connection.close()
            if isinstance(error, (FileNotFoundError, ConnectionError, Disconnected)):
                return None
            raise

    @property
    def is_usable(self) -> bool:
        return self.welcome.state == "ready" and self.welcome.protocol == PROTOCOL

    def send(self, request: Request[T], seconds: float | None = None) -> int:
        """Make a request without waiting for its result. TimeoutError if it is not taken in."""
        self._calls += 1
        self._write(line(Call(self._calls, raw(request))), seconds)
        return self._calls

    def request(self, request: Request[T], seconds: float | None = None) -> T:
        """Raises TimeoutError if the worker is silent for `seconds`."""
        call = self.send(request, seconds)
        while True:
            match frames.decode(self._read_line(seconds)):
                case Result() as result if result.id == call:
                    return cast(T, result.unwrap(request.result_type()))
                case frame:
                    self._unread.append(frame)

    @property
    def has_frame(self) -> bool:
        """One has been read already, so the socket will not tell of it."""
        return bool(self._unread) or b"\n" in self._buffer

    def next_frame(self, seconds: float | None = None) -> Push | Result:
        return self._unread.popleft() if self._unread else frames.decode(self._read_line(seconds))

    def receive(self, seconds: float) -> tuple[str, Event | None]:
        """The next event and its session, or TimeoutError. The result of a `send` is None."""
        frame = self.next_frame(seconds)
        return (frame.session, decode_event(frame.event)) if isinstance(frame, Push) else ("", None)

    def close(self) -> None:
        self.socket.close()

    def _greet(self, intent: Intent, seconds: float) -> Welcome:
        self._write(line(Hello(PROTOCOL, this_build(), intent)))
        return msgspec.json.decode(self._read_line(seconds), type=Welcome)

    def _write(self, data: bytes, seconds: float | None = None) -> None:
        self.socket.settimeout(seconds)
        try:
            self.socket.sendall(data)
        except ConnectionError:
            raise Disconnected from None

    def _read_line(self, seconds: float | None = None) -> bytes:
        # Not `makefile`, whose buffer is undefined after a timeout.
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            self.socket.settimeout(seconds)
            try:
                data = self.socket.recv(1 << 18)
            except ConnectionError:
                data = b""
            if not data:
                raise Disconnected
            self._buffer += data
        data = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return data
