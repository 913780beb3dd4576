"""When to try a failed request again."""

import random
from collections.abc import Mapping

from roost.app.config.env import number, switch
from roost.app.model.failures import Kind, ModelError

_BUSY = (Kind.RATE_LIMITED, Kind.OVERLOADED)
_LONGEST_BACKOFF = 32
_MOST_RETRIES = 15


class Retries:
    def __init__(self, env: Mapping[str, str], *, outwaits_rate_limit: bool) -> None:
        self._limit = min(number(env, "CLAUDE_CODE_MAX_RETRIES", 10), _MOST_RETRIES)
        self._outwaited = {Kind.RATE_LIMITED} if outwaits_rate_limit else set()
        if switch(env, "CLAUDE_CODE_RETRY_WATCHDOG"):
            self._outwaited.update(_BUSY)
        self._made = 0
        self._waits = 0

    def delay_after(self, error: ModelError) -> float | None:
        """Seconds to wait before the next try, or None to give up."""
        if error.kind not in self._outwaited:
            if error.kind not in (*_BUSY, Kind.TRANSIENT) or self._made >= self._limit:
                return None
            self._made += 1
        self._waits += 1
        if error.retry_after is not None and error.retry_after >= 0:
            # A server that keeps saying "now" must not be asked without pause.
            return max(error.retry_after, 1 if self._waits > _MOST_RETRIES else 0)
        backoff = min(0.25 * 2.0 ** min(self._waits, 10), _LONGEST_BACKOFF)
        return backoff * random.uniform(0.75, 1)

    @property
    def progress(self) -> tuple[int, int]:
        """Which retry is next, and how many there may be."""
        return self._waits, self._limit

    def __str__(self) -> str:
        return f"retry {self._made} of {self._limit}" if self._made else f"retry {self._waits}"
