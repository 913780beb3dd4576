"""An asyncio connection to the worker, which starts the service if it has to."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from roost.app.config.runtime import Runtime
from roost.app.protocol.dialing import Dialer
from roost.app.protocol.events import decode_event
from roost.app.protocol.link import Link
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Request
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
        loop = asyncio.get_running_loop()
        dialer = Dialer(runtime, lambda why: loop.call_soon_threadsafe(on_wait, why))
        while not (link := await asyncio.to_thread(dialer.attempt)):
            pass
        return cls(*await asyncio.open_unix_connection(sock=link.socket, limit=LONGEST_LINE))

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
        self._watching = asyncio.Lock()

    @property
    def is_connected(self) -> bool:
        return bool(self._connection and not self._connection.reading.done())

    async def connect(self) -> Connection:
        async with self._connecting:
            if not self._connection or self._connection.reading.done():
                self._connection = await Connection.open(self._runtime, self._on_wait)
            return self._connection

    async def request(self, request: Request[T]) -> T:
        return await (await self.connect()).request(request)

    async def wait_for_return(self) -> None:
        """Until a worker is running again. This starts none, as it may have been stopped."""
        async with self._watching:
            pause = 0.05
            while not self.is_connected:
                await asyncio.sleep(pause := min(pause * 1.5, 2))
                with suppress(TimeoutError):
                    if link := await asyncio.to_thread(Link.dial, self._runtime, "status"):
                        link.close()
                        if link.welcome.state == "ready":
                            return

    def close(self) -> None:
        if self._connection:
            self._connection.close()
