"""Full garbage collections, which stop every session, at moments of the worker's choosing.

Nearly all that they find is sessions that have ended, yet they must look at every object. So they
are frequent while that is quick, and otherwise wait until the worker has nothing to do.
"""

import asyncio
import gc
import sys

from roost.app.daemon.host import Host
from roost.app.engine.session import Session

_YOUNG_OBJECTS = 700
_NEVER = 1 << 30
_OBJECTS_PER_SESSION, _OBJECTS_PER_MESSAGE = 500, 2
_OBJECTS_FOR_A_SHORT_STOP = 20_000
_SOME_GARBAGE, _MOST_GARBAGE = 2_000, 100_000
_SOME_GROWTH, _RUNAWAY_GROWTH = 1.05, 4
_UNWINDING_SECONDS = 1


class Collector:
    """Young objects are collected as usual, which is always quick."""

    def __init__(self, host: Host) -> None:
        gc.set_threshold(_YOUNG_OBJECTS, 5, _NEVER)
        self._host = host
        self._size: int | None = None
        self._garbage = 0
        host.gate.on_session_end = self._note_end

    def _note_end(self, session: Session) -> None:
        self._garbage += _objects_in(session)
        asyncio.get_running_loop().call_later(_UNWINDING_SECONDS, self.collect_if_due)

    def collect_if_due(self) -> None:
        # Not resident memory: a collection seldom lowers that, so the bar would rise each time.
        size = sys.getallocatedblocks()
        self._size = min(self._size or size, size)
        live = sum(_objects_in(driver.session) for driver in self._host.drivers.values())
        if is_due(live, self._garbage, size / self._size, is_lull=self._host.gate.is_lull):
            gc.collect()
            self._size, self._garbage = sys.getallocatedblocks(), 0


def is_due(live: int, garbage: int, growth: float, *, is_lull: bool) -> bool:
    """`live` and `garbage` are estimates, in objects. `growth` is since the last collection."""
    if live + garbage <= _OBJECTS_FOR_A_SHORT_STOP:
        return garbage >= _SOME_GARBAGE or growth > _SOME_GROWTH
    return (is_lull and garbage > 0) or garbage >= _MOST_GARBAGE or growth > _RUNAWAY_GROWTH


def _objects_in(session: Session) -> int:
    return _OBJECTS_PER_SESSION + len(session.context.messages) * _OBJECTS_PER_MESSAGE
