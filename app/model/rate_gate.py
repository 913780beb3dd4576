"""One 429 holds every request in the process that would meet the same limit."""

import math
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from roost.app.model.receive import Observer

# All at once, they would only meet the limit again.
STAGGER_SECONDS = 0.2


class Limit(NamedTuple):
    url: str
    credential: str | None
    model: str
    is_fast: bool


@dataclass
class _Hold:
    lifts: float = 0
    last_start: float = 0
    cause: str = ""
    queue: list[Observer] = field(default_factory=list)

    @property
    def wait(self) -> float:
        return max(self.lifts, self.last_start + STAGGER_SECONDS) - time.monotonic()

    def is_next(self, observer: Observer) -> bool:
        return observer is max(self.queue, key=lambda waiting: waiting.urgency)


_holds: dict[Limit, _Hold] = {}


def hold(limit: Limit, seconds: float, cause: str) -> None:
    held = _holds.setdefault(limit, _Hold())
    held.lifts, held.cause = max(held.lifts, time.monotonic() + seconds), cause


async def wait_for_turn(limit: Limit, observer: Observer) -> None:
    if not (held := _holds.get(limit)):
        return
    held.queue.append(observer)
    try:
        while (wait := held.wait) > 0 or not held.is_next(observer):
            if wait > STAGGER_SECONDS:
                observer.waiting(f"Rate limited for {math.ceil(wait)} s. {held.cause}")
            await observer.back_off(wait if wait > 0 else STAGGER_SECONDS)
        held.last_start = time.monotonic()
    finally:
        held.queue.remove(observer)
        if not held.queue and held.lifts <= time.monotonic():
            del _holds[limit]
