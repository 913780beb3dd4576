"""Freeing ended sessions without a full garbage collection, which would stop all the others.

Sessions are nearly all the garbage that lives long enough to need one. So they are taken apart by
hand, and a collection that would be slow can wait until the worker has nothing to do.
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
_SOME_GROWTH, _RUNAWAY_GROWTH = 1.05, 10
# For whoever is still winding a session up, such as the parent that words a subagent's report.
_GRACE_SECONDS = 60


class Collector:
    """Young objects are collected as usual, which is always quick."""

    def __init__(self, host: Host) -> None:
        gc.set_threshold(_YOUNG_OBJECTS, 5, _NEVER)
        self._host = host
        self._size: int | None = None
        self._ended: set[Session] = set()
        host.gate.on_session_end = self._note_end

    def _note_end(self, session: Session) -> None:
        if session not in self._ended:
            self._ended.add(session)
            # Any of them may be about this session, and a side question can take minutes.
            for request in self._host.requests:
                session.lend_to(request)
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._take_apart, session)

    def _take_apart(self, session: Session) -> None:
        """Its parts all refer to each other. Once they are emptied, counting references will do."""
        self._ended.remove(session)
        if session.borrowers:
            return  # Seldom enough to leave to a collection.
        for part in (*session.features, session.world, session.live, session.history, session):
            vars(part).clear()

    def collect_if_due(self) -> None:
        # Not resident memory: a collection seldom lowers that, so the bar would rise each time.
        size = sys.getallocatedblocks()
        self._size = min(self._size or size, size)
        loaded = (driver.session for driver in self._host.drivers.values())
        objects = sum(map(_objects_in, (*loaded, *self._ended)))
        is_harmless = objects <= _OBJECTS_FOR_A_SHORT_STOP or self._host.gate.is_lull
        if size > self._size * (_SOME_GROWTH if is_harmless else _RUNAWAY_GROWTH):
            gc.collect()
            self._size = sys.getallocatedblocks()


def _objects_in(session: Session) -> int:
    return _OBJECTS_PER_SESSION + len(session.context.messages) * _OBJECTS_PER_MESSAGE
