"""Turning what a monitor prints into events, at a rate that a conversation can take."""

import time
from collections import deque
from collections.abc import Callable

from roost.app.protocol.text import excerpt, plain_output

_LONGEST_EVENT = 4_000
_MOST_EVENTS_A_MINUTE = 30
FLOODED = (
    f"was stopped, because it had news over {_MOST_EVENTS_A_MINUTE} times in a minute. "
    "Filter it down to the lines that matter"
)


class Relay:
    def __init__(self, name: str, announce: Callable[[str], None]) -> None:
        self._name = name
        self._announce = announce
        self._sent: deque[float] = deque(maxlen=_MOST_EVENTS_A_MINUTE)

    @property
    def is_flooded(self) -> bool:
        sent = self._sent
        return len(sent) == sent.maxlen and sent[-1] - sent[0] < 60

    def send(self, lines: str) -> None:
        """Lines that arrive together are one event."""
        if lines := plain_output(excerpt(lines, _LONGEST_EVENT)).strip("\n"):
            self._sent.append(time.monotonic())
            self._announce(f"{self._name} printed:\n{lines}")
