"""Full garbage collections, which stop every session, at moments of the worker's choosing."""

import gc
import sys

_YOUNG_OBJECTS = 700
_NEVER = 1 << 30
_GROWTH_AT_REST, _GROWTH_AT_WORK, _GROWTH_IN_A_CROWD = 1.02, 1.05, 2
# A collection looks at some 500 objects for each session, and cannot be done in parts.
_CROWD = 50


class Collector:
    """Young objects are collected as usual, which is always quick."""

    def __init__(self) -> None:
        gc.set_threshold(_YOUNG_OBJECTS, 5, _NEVER)
        self._size: int | None = None

    def collect_if_grown(self, *, sessions: int, is_at_work: bool) -> None:
        # Not resident memory: a collection seldom lowers that, so the bar would rise each time.
        size = sys.getallocatedblocks()
        self._size = min(self._size or size, size)
        at_work = _GROWTH_IN_A_CROWD if sessions > _CROWD else _GROWTH_AT_WORK
        if size > self._size * (at_work if is_at_work else _GROWTH_AT_REST):
            gc.collect()
            self._size = sys.getallocatedblocks()
