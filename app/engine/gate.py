import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from roost.app.config.turnstile import Turnstile


class Gate:
    """Lets a worker stop at a point from which the logs are all that its successor needs."""

    def __init__(self) -> None:
        self.is_closed = False
        self.sessions_ended = 0
        self._inside = 0
        self._is_empty = asyncio.Event()
        self.steps = Turnstile(abreast=1)
        self.readers = Turnstile(abreast=8)
        """For replies that nobody watches, so that no step queues behind them."""

    async def admit(self) -> None:
        if self.is_closed:
            await asyncio.Future[None]()

    @asynccontextmanager
    async def work(self) -> AsyncIterator[None]:
        """A step that would be lost if the worker exited in the middle of it."""
        await self.steps.enter()
        await self.admit()
        self._count(+1)
        try:
            yield
        finally:
            self._count(-1)

    async def rest(self, seconds: float) -> None:
        """Wait in the middle of a step, at a point where nothing would be lost."""
        self._count(-1)
        try:
            await asyncio.sleep(seconds)
            await self.admit()
        finally:
            self._count(+1)

    def _count(self, change: int) -> None:
        self._inside += change
        if self.is_closed and not self._inside:
            self._is_empty.set()

    async def drain(self) -> None:
        self.is_closed = True
        if self._inside:
            await self._is_empty.wait()
