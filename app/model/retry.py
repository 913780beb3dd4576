"""When to try a failed request again."""

import random
from collections.abc import Mapping

from roost.app.config.env import number, switch
from roost.app.model.failures import Kind, ModelError

_BUSY = (Kind.RATE_LIMITED, Kind.OVERLOADED)
_LONGEST_BACKOFF = 32


class Retries:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._limit = min(number(env, "CLAUDE_CODE_MAX_RETRIES", 10), 15)
        self._outwait_busy_server = switch(env, "CLAUDE_CODE_RETRY_WATCHDOG")
        self._made = 0
        self._waits = 0

    def delay_after(self, error: ModelError) -> float | None:
        """Seconds to wait before the next try, or None to give up."""
        if not (self._outwait_busy_server and error.kind in _BUSY):
            if error.kind not in (*_BUSY, Kind.TRANSIENT) or self._made >= self._limit:
                return None
            self._made += 1
        self._waits += 1
        if error.retry_after is not None and error.retry_after >= 0:
            return error.retry_after
        backoff = min(0.25 * 2.0 ** min(self._waits, 10), _LONGEST_BACKOFF)
        return backoff * random.uniform(0.75, 1)

    @property
    def progress(self) -> tuple[int, int]:
        """Which retry is next, and how many there may be."""
        return self._waits, self._limit

    def __str__(self) -> str:
        return f"retry {self._made} of {self._limit}" if self._made else f"retry {self._waits}"
