"""An asyncio connection to the worker, which starts the service if it has to."""

import asyncio
import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from roost.app.config.errors import RoostError
from roost.app.config.runtime import Runtime
from roost.app.protocol.events import decode_event
from roost.app.protocol.link import Link
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Request
from roost.app.protocol.service import ensure_service
from roost.app.protocol.wire import (
    LONGEST_LINE,
    Call,
    Disconnected,
    Push,
    Result,
    frames,
    line,
    raw,
)

T = TypeVar("T")
_START_SECONDS = 30


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.listeners: dict[str, Callable[[Event], None]] = {}
        """By session."""
        self._writer = writer
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Result]] = {}
        self.reading = asyncio.create_task(self._read(reader))
        """Ends when the connection does."""

    @classmethod
    async def open(cls, runtime: Runtime, on_wait: Callable[[str], None]) -> "Connection":
        deadline, starts = time.monotonic() + _START_SECONDS, 0
        while time.monotonic() < deadline and starts <= 3:
            link = None
            with suppress(TimeoutError):
                link = await asyncio.to_thread(Link.dial, runtime)
            if link and link.is_usable:
                return cls(
                    *await asyncio.open_unix_connection(sock=link.socket, limit=LONGEST_LINE)
                )
            if not link:
                starts += bool(ensure_service(runtime))
            else:
                link.close()
                if link.welcome.state == "ready":
                    raise RoostError(
                        f"A newer Roost ({link.welcome.build.path}) runs the background service. "
                        "Use that one, or run `roost daemon stop`."
                    )
                on_wait("The background service is finishing its current work before it restarts.")
                deadline = time.monotonic() + _START_SECONDS
            await asyncio.sleep(0.1 if link else 0.01)
        raise RoostError(f"The background service did not start. See {runtime.paths.daemon_log}")

    async def request(self, request: Request[T]) -> T:
        if self.reading.done():
            raise Disconnected
        call = Call(next(self._ids), raw(request))
        result = self._waiting[call.id] = asyncio.get_running_loop().create_future()
        self._writer.write(line(call))
        try:
            return cast(T, (await result).unwrap(request.result_type()))
        finally:
            del self._waiting[call.id]

    def close(self) -> None:
        self._writer.close()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(ConnectionError):
                while (data := await reader.readline()).endswith(b"\n"):
                    self._dispatch(frames.decode(data))
        finally:
            self.close()
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_exception(Disconnected())

    def _dispatch(self, frame: Result | Push) -> None:
        if isinstance(frame, Result):
            if (waiting := self._waiting.get(frame.id)) and not waiting.done():
                waiting.set_result(frame)
        elif (listener := self.listeners.get(frame.session)) and (
            event := decode_event(frame.event)
        ):
            listener(event)


class Service:
    """One connection for all that a front end has open, made again when it has ended."""

    def __init__(self, runtime: Runtime, on_wait: Callable[[str], None]) -> None:
        self._runtime = runtime
        self._on_wait = on_wait
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()

    async def connect(self) -> Connection:
        async with self._connecting:
            if not self._connection or self._connection.reading.done():
                self._connection = await Connection.open(self._runtime, self._on_wait)
            return self._connection

    async def request(self, request: Request[T]) -> T:
        return await (await self.connect()).request(request)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
