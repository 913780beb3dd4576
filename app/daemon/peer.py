"""One client's connection, as the worker sees it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import Raw

from roost.app.config.errors import RoostError, in_words
from roost.app.config.files import MIB
from roost.app.daemon.host import Host
from roost.app.engine.caller import Caller
from roost.app.engine.session import Session
from roost.app.protocol.events import Attached
from roost.app.protocol.handshake import peer_pid
from roost.app.protocol.requests import Request
from roost.app.protocol.topics import decoder_for
from roost.app.protocol.wire import Call, Push, Result, line, raw

Handler = Callable[["Peer", Any], Awaitable[object]]
H = TypeVar("H", bound=Handler)
T = TypeVar("T")
_MOST_UNSENT = 16 * MIB
_handlers: dict[type, Handler] = {}
_requests: msgspec.json.Decoder[Request[Any]] = decoder_for(Request)


def handles(handler: H) -> H:
    """Register a handler for the type of its `request` parameter."""
    _handlers[get_type_hints(handler)["request"]] = handler
    return handler


class Peer:
    def __init__(self, host: Host, writer: asyncio.StreamWriter) -> None:
        self.host = host
        self.pid = peer_pid(writer.get_extra_info("socket"))
        self.held: set[str] = set()
        self.previews: set[str] = set()
        """Sessions to watch whenever they are loaded."""
        self.on_leave: list[Callable[[], object]] = []
        self.callers: dict[str, Caller] = {}
        """By session, for each that this client runs in print mode."""
        self.has_left = False
        self._writer = writer
        self._watching: dict[str, Callable[[], None]] = {}
        self.subscribe("loads", host.on_load, self._loaded)

    def watch(self, session: Session) -> None:
        self.unwatch(session.id)
        if not self.has_left:
            watcher = partial(self.push, session.id)
            session.live.watch(watcher, Attached(session.history.log.page()))
            self._watching[session.id] = partial(session.live.watchers.remove, watcher)

    def subscribe(self, key: str, listeners: list[T], listener: T) -> None:
        """Be among `listeners` until `unwatch` is called with the key, or the client leaves."""
        self.unwatch(key)
        if not self.has_left:
            listeners.append(listener)
            self._watching[key] = partial(listeners.remove, listener)

    def _loaded(self, session: Session) -> None:
        if session.id in self.previews:
            self.watch(session)

    def unwatch(self, session: str) -> None:
        if stop := self._watching.pop(session, None):
            stop()

    def push(self, session: str, event: Raw) -> None:
        self._write(line(Push(session, event)))

    def _write(self, data: bytes) -> None:
        # A stalled terminal must not stall a session. Once it wakes, it reconnects and catches up.
        if self._writer.transport.get_write_buffer_size() > _MOST_UNSENT:
            self._writer.transport.abort()
        if not self._writer.is_closing():
            self._writer.write(data)

    async def flush(self) -> None:
        self._writer.transport.set_write_buffer_limits(0)
        with suppress(ConnectionError, TimeoutError):
            await asyncio.wait_for(self._writer.drain(), 2)

    async def serve(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(ConnectionError, ValueError):
                while (data := await reader.readline()).endswith(b"\n"):
                    call = msgspec.json.decode(data, type=Call)
                    self.host.requests.add(task := self.host.in_background(self._answer(call)))
                    task.add_done_callback(self.host.requests.discard)
                    await asyncio.sleep(0)  # Or a burst of requests would all run in one go.
        finally:
            self.has_left = True
            self._writer.close()
            for callback in (*self._watching.values(), *self.on_leave):
                callback()
            for caller in self.callers.values():
                caller.disconnect()
        await self.release_all()

    async def release_all(self) -> None:
        while self.held:
            await self.host.release(self.held.pop(), self, end=False)

    async def _answer(self, call: Call) -> None:
        try:
            request = _requests.decode(call.request)
            result = Result(call.id, raw(await _handlers[type(request)](self, request)))
        except (RoostError, msgspec.ValidationError) as error:
            result = Result(call.id, raw(None), str(error))
        except Exception as error:
            logging.exception("A request failed")
            result = Result(call.id, raw(None), in_words(error))
        self._write(line(result))
