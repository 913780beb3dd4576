"""Print mode's session. One thread serves the worker and stdin whenever it has to wait."""

import select
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar, cast

from roost.app.config.launch import Launch
from roost.app.headless.stdin import Stdin
from roost.app.protocol import requests as q
from roost.app.protocol.events import Status, decode_event
from roost.app.protocol.link import Link
from roost.app.protocol.records import Event
from roost.app.protocol.topics.scripts import BecomeCaller
from roost.app.protocol.wire import Push, Result

T = TypeVar("T")
# A signal that lands just before a blocking read is not handled until that read returns.
_SIGNAL_SECONDS = 0.25


class Listener(Protocol):
    def hear(self, event: Event) -> None: ...

    def attend(self) -> bool:
        """Do one thing that is waiting, other than an event. False if nothing is."""


class Session:
    def __init__(self, link: Link, launch: Launch, listener: Listener, stdin: Stdin | None) -> None:
        self.link, self.launch = link, launch
        self.id = ""
        self.is_switching = False
        """To another conversation, which any request from the caller must wait for."""
        self.status: Status | None = None
        self._listener, self._stdin = listener, stdin
        self._results: dict[int, Result | None] = {}

    def open(self, target: q.Target) -> None:
        self.id = self.link.request(q.Open(self.launch, target))

    def watch(self) -> None:
        self.link.send(q.Attach(self.id))
        self.link.send(BecomeCaller(self.id))

    def go_on_in(self, making: q.Request[str]) -> None:
        self.is_switching = True
        try:
            log = self.request(making)
            self.request(q.Close(self.id))
        finally:
            self.is_switching = False
        self.id = Path(log).stem
        self.watch()

    def request(self, request: q.Request[T]) -> T:
        """Unlike the link's, it lets the worker ask the caller something before it answers."""
        return cast(T, self.request_unless(request, lambda: False))

    def request_unless(self, request: q.Request[T], is_moot: Callable[[], bool]) -> T | None:
        self._results[call := self.link.send(request)] = None
        try:
            self.wait_until(lambda: bool(self._results[call]) or is_moot())
        finally:
            result = self._results.pop(call)
        return cast(T, result.unwrap(request.result_type())) if result else None

    def wait_until(self, condition: Callable[[], object], seconds: float = float("inf")) -> None:
        deadline = time.monotonic() + seconds
        while not condition() and (left := deadline - time.monotonic()) > 0:
            if self.link.has_frame:
                self._take_frame()
            elif not self._listener.attend():
                self._wait(min(left, _SIGNAL_SECONDS))

    def _wait(self, seconds: float) -> None:
        stdin, worker = self._stdin, self.link.socket.fileno()
        readers = [stdin.fileno()] if stdin and stdin.is_open else []
        ready = select.select([worker, *readers], [], [], seconds)[0]
        if stdin and set(readers) & set(ready):
            stdin.read()
        if worker in ready:
            self._take_frame()

    def _take_frame(self) -> None:
        frame = self.link.next_frame()
        if not isinstance(frame, Push):
            if frame.id in self._results:
                self._results[frame.id] = frame
        elif frame.session == self.id and (event := decode_event(frame.event)):
            if isinstance(event, Status):
                self.status = event
            self._listener.hear(event)
