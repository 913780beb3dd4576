"""What is happening in a session right now, for whoever is watching or starts to."""

import asyncio
from collections.abc import Callable, Iterator

from msgspec import Raw

from roost.app.protocol.events import (
    Advised,
    OutputShown,
    Status,
    StreamDiscarded,
    Streamed,
    StreamKind,
)
from roost.app.protocol.records import Event
from roost.app.protocol.wire import raw

Watcher = Callable[[Raw], None]
_GATHER_SECONDS = 0.005


class Live:
    def __init__(self, status: Callable[[], Status]) -> None:
        self.watchers: list[Watcher] = []
        self.on_flush: Callable[[], None] = lambda: None
        self.activity = ""
        self.delay = ""
        self.busy_since: float | None = None
        """When work that is no turn, such as a compaction, began."""
        self.outputs: dict[str, str] = {}
        self._status = status
        self._sent_status: Status | None = None
        self._advice: dict[str, Advised] = {}
        self._stream: dict[tuple[int, StreamKind], list[str]] = {}
        self._unsent: dict[tuple[int, StreamKind], list[str]] = {}
        self._flush_is_due = False
        self._is_status_stale = False

    @property
    def streamed_text(self) -> str:
        texts = (pieces for (_, kind), pieces in self._stream.items() if kind == "text")
        return "\n".join(map("".join, texts))

    def watch(self, watcher: Watcher, first: Event) -> None:
        self.flush()
        for event in (first, *self._in_progress(), self._status()):
            watcher(raw(event))
        self.watchers.append(watcher)
        self._sent_status = None

    def _in_progress(self) -> Iterator[Event]:
        yield from self._advice.values()
        yield from (Streamed(*key, "".join(pieces)) for key, pieces in self._stream.items())
        yield from (OutputShown(call, tail) for call, tail in self.outputs.items())

    def publish(self, event: Raw | Event) -> None:
        self._send_stream()
        self._send(event)
        self.changed()

    def advise(self, text: str) -> None:
        """Warn everyone who watches, now or later, once."""
        if text not in self._advice:
            self._advice[text] = Advised("warning", text)
            self.publish(self._advice[text])

    def doing(self, activity: str, delay: str = "") -> None:
        self.activity, self.delay = activity, delay
        self.changed()

    def stream(self, block: int, kind: StreamKind, text: str) -> None:
        if text:
            self._stream.setdefault((block, kind), []).append(text)
            self._unsent.setdefault((block, kind), []).append(text)
        activity = "Thinking" if kind == "thinking" else "Writing"
        if activity != self.activity or self.delay:
            self.doing(activity)
        elif not self._flush_is_due:
            self._flush_soon()

    def end_stream(self, *, discard: bool) -> None:
        had_text = bool(self._stream)
        self._stream, self._unsent = {}, {}
        if discard and had_text:
            self.publish(StreamDiscarded())

    def show_output(self, call: str, tail: str) -> None:
        if tail != self.outputs.get(call, ""):
            self.outputs[call] = tail
            self.publish(OutputShown(call, tail))

    def changed(self) -> None:
        self._is_status_stale = True
        if not self._flush_is_due:
            self._flush_soon()

    def _flush_soon(self) -> None:
        """Send news in a moment, so that a burst of changes is one event."""
        self._flush_is_due = True
        asyncio.get_running_loop().call_later(_GATHER_SECONDS, self._flush_what_is_new)

    def _flush_what_is_new(self) -> None:
        if self._is_status_stale:
            self.flush()
        else:
            self._flush_is_due = False
            self._send_stream()
            self.on_flush()

    def flush(self) -> None:
        self._flush_is_due = self._is_status_stale = False
        self._send_stream()
        if self.watchers and (status := self._status()) != self._sent_status:
            self._sent_status = status
            self._send(status)
        self.on_flush()

    def _send_stream(self) -> None:
        unsent, self._unsent = self._unsent, {}
        for key, pieces in unsent.items():
            self._send(Streamed(*key, "".join(pieces)))

    def _send(self, event: Raw | Event) -> None:
        if self.watchers:
            encoded = raw(event)
            for watcher in self.watchers:
                watcher(encoded)
