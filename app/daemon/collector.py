"""Full garbage collections, which stop every session, at moments of the worker's choosing."""

import gc

import psutil

_YOUNG_OBJECTS = 700
_NEVER = 1 << 30
_GROWTH_AT_REST, _GROWTH_AT_WORK = 1.1, 1.5


class Collector:
    """Young objects are collected as usual, which is always quick."""

    def __init__(self) -> None:
        gc.set_threshold(_YOUNG_OBJECTS, 5, _NEVER)
        self._process = psutil.Process()
        self._size: int | None = None

    def collect_if_grown(self, *, is_at_work: bool) -> None:
        size = self._process.memory_info().rss
        self._size = min(self._size or size, size)
        if size > self._size * (_GROWTH_AT_WORK if is_at_work else _GROWTH_AT_REST):
            gc.collect()
            self._size = self._process.memory_info().rss
