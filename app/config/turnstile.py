"""Keeping the loop quick to answer when many tasks have something to do at once."""

import asyncio
import time
from weakref import WeakKeyDictionary

# Of the loop. A step's work is spread over many, and each round has a part of every step in hand.
_ROUNDS_EACH = 4
_RUSH = 3
_LOOK_SECONDS, _MOST_LOOKS = 0.001, 8


class Turnstile:
    def __init__(self, abreast: int) -> None:
        self._places = asyncio.Semaphore(abreast)
        self._waiting = 0

    async def enter(self) -> None:
        self._waiting += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting -= 1
        self._reopen_after(_ROUNDS_EACH)

    def _reopen_after(self, rounds: int) -> None:
        if rounds:
            asyncio.get_running_loop().call_soon(self._reopen_after, rounds - 1)
        else:
            self._reopen_when_calm(_MOST_LOOKS)

    def _reopen_when_calm(self, looks: int, since: float | None = None) -> None:
        """In a rush, threads must catch up too: whenever one computes, the loop has to wait."""
        now = time.process_time()
        is_calm = since is not None and now - since < _LOOK_SECONDS
        if is_calm or not looks or self._waiting < _RUSH:
            self._places.release()
        else:
            loop = asyncio.get_running_loop()
            loop.call_later(_LOOK_SECONDS, self._reopen_when_calm, looks - 1, now)


_spawning: WeakKeyDictionary[asyncio.AbstractEventLoop, Turnstile] = WeakKeyDictionary()


async def wait_to_spawn() -> None:
    """asyncio starts a program on the loop, which then waits until the child has had a core."""
    await _spawning.setdefault(asyncio.get_running_loop(), Turnstile(abreast=1)).enter()
