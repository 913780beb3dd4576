"""The things that the fake model can be told to do."""

import threading
from dataclasses import dataclass, field


@dataclass
class Reply:
    blocks: list
    stop: str | None = None
    details: dict | None = None
    usage: dict = field(default_factory=dict)
    cut_at: str | None = None
    """Break off just before the first event that holds this text."""
    cut_by: str = "reset"
    """`reset` the connection, `end` the stream, or the type of an error event to send."""
    hold_at: str | None = None
    """Wait for `release` just before the first event that holds this text."""
    pace: float = 0
    """Deltas a second; by default, all at once."""
    chunk: int = 8
    is_held: threading.Event = field(default_factory=threading.Event)
    _released: threading.Event = field(default_factory=threading.Event)
    ended_at: float | None = None

    def release(self):
        self._released.set()

    def wait(self):
        self.is_held.set()
        self._released.wait()


@dataclass
class Failure:
    status: int
    type: str
    message: str
    headers: dict
    details: dict | None = None


def text(words):
    return {"type": "text", "text": words}


def thinking(words):
    return {"type": "thinking", "thinking": words}


def use(tool, /, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def reply(*blocks, **options):
    return Reply(list(blocks), **options)


def say(words, **options):
    return reply(text(words), **options)


def call(tool, /, **arguments):
    return reply(use(tool, **arguments))


def fail(status, type="api_error", message="Something broke", details=None, **headers):
    """Asks to be retried at once, unless `headers` say otherwise."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Failure(status, type, message, headers or {"retry-after-ms": "1"}, details)
