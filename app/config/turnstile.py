import asyncio
import time
from weakref import WeakKeyDictionary

# Of the loop. A step's work is spread over many, and each round has a part of every step in hand.
_LEAST_ROUNDS, _MOST_ROUNDS = 4, 40
_QUICK_ROUND_SECONDS = 0.001


class Turnstile:
    """Lets the loop serve its sockets between tasks that all have something to do."""

    def __init__(self, abreast: int) -> None:
        self._places = asyncio.Semaphore(abreast)

    async def enter(self) -> None:
        await self._places.acquire()
        self._reopen(0, time.monotonic())

    def _reopen(self, rounds: int, last: float) -> None:
        """Once the loop has worked off what it has in hand, or it is clear that it never will."""
        now = time.monotonic()
        is_quick = now - last < _QUICK_ROUND_SECONDS
        if rounds >= (_LEAST_ROUNDS if is_quick else _MOST_ROUNDS):
            self._places.release()
        else:
            asyncio.get_running_loop().call_soon(self._reopen, rounds + 1, now)


_spawning: WeakKeyDictionary[asyncio.AbstractEventLoop, Turnstile] = WeakKeyDictionary()


async def wait_to_spawn() -> None:
    """asyncio starts a program on the loop, which then waits until the child has had a core."""
    await _spawning.setdefault(asyncio.get_running_loop(), Turnstile(abreast=1)).enter()
