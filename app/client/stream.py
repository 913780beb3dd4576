"""An asyncio connection to one worker."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol, Self, TypeVar, cast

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


class Guard(Protocol):
    """It may change or refuse whatever passes."""

    def outgoing(self, request: Request[T]) -> Request[T]: ...

    def incoming(self, message: T) -> T: ...


class Connection:
    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, guards: Sequence[Guard]
    ) -> None:
        self.listeners: dict[str, Callable[[Event], None]] = {}
        """By session."""
        self.frames_read = 0
        self._writer = writer
        self._guards = guards
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Result]] = {}
        self.reading = asyncio.create_task(self._read(reader))
        """Ends when the connection does."""

    @classmethod
    async def over(cls, link: Link, guards: Sequence[Guard]) -> Self:
        streams = await asyncio.open_unix_connection(sock=link.socket, limit=LONGEST_LINE)
        return cls(*streams, guards)

    async def request(self, request: Request[T]) -> T:
        if self.reading.done():
            raise self._loss()
        for guard in self._guards:
            request = guard.outgoing(request)
        call = Call(next(self._ids), raw(request))
        result = self._waiting[call.id] = asyncio.get_running_loop().create_future()
        self._writer.write(line(call))
        try:
            return self._admit(cast(T, (await result).unwrap(request.result_type())))
        finally:
            del self._waiting[call.id]

    def close(self) -> None:
        self._writer.close()

    def _loss(self) -> Disconnected:
        return Disconnected()

    def _admit(self, message: T) -> T:
        for guard in self._guards:
            message = guard.incoming(message)
        return message

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(ConnectionError):
                while (data := await reader.readline()).endswith(b"\n"):
                    self.frames_read += 1
                    self._dispatch(frames.decode(data))
        finally:
            self.close()
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_exception(self._loss())

    def _dispatch(self, frame: Result | Push) -> None:
        if isinstance(frame, Result):
            if (waiting := self._waiting.get(frame.id)) and not waiting.done():
                waiting.set_result(frame)
        elif (listener := self.listeners.get(frame.session)) and (
            event := decode_event(frame.event)
        ):
            listener(self._admit(event))
