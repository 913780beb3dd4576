"""Full garbage collections, which stop every session, at moments of the worker's choosing.

Nearly all that they find is sessions that have ended. Their cost is in those that have not.
"""

import gc
import sys
from typing import NamedTuple

_YOUNG_OBJECTS = 700
_NEVER = 1 << 30
_GROWTH_AT_REST, _GROWTH_AT_WORK, _RUNAWAY_GROWTH = 1.02, 1.05, 4
_OBJECTS_PER_SESSION, _OBJECTS_PER_MESSAGE = 500, 2
_OBJECTS_FOR_A_SHORT_STOP = 20_000
_MOST_ENDED = 200


class Census(NamedTuple):
    sessions: int
    messages: int
    is_at_work: bool
    ended: int
    """Sessions and subagents, since the worker started."""


class Collector:
    """Young objects are collected as usual, which is always quick."""

    def __init__(self) -> None:
        gc.set_threshold(_YOUNG_OBJECTS, 5, _NEVER)
        self._size: int | None = None
        self._ended = 0

    def collect_if_due(self, census: Census) -> None:
        # Not resident memory: a collection seldom lowers that, so the bar would rise each time.
        size = sys.getallocatedblocks()
        self._size = min(self._size or size, size)
        if _is_due(census, size / self._size, census.ended - self._ended):
            gc.collect()
            self._size, self._ended = sys.getallocatedblocks(), census.ended


def _is_due(census: Census, growth: float, newly_ended: int) -> bool:
    objects = census.sessions * _OBJECTS_PER_SESSION + census.messages * _OBJECTS_PER_MESSAGE
    if objects <= _OBJECTS_FOR_A_SHORT_STOP:
        return growth > (_GROWTH_AT_WORK if census.is_at_work else _GROWTH_AT_REST)
    return newly_ended >= (_MOST_ENDED if census.is_at_work else 1) or growth > _RUNAWAY_GROWTH
