import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from roost.app.config.turnstile import Turnstile

if TYPE_CHECKING:
    from roost.app.engine.session import Session

_LULL_SECONDS = 60


class Gate:
    """Lets a worker stop at a point from which the logs are all that its successor needs."""

    def __init__(self) -> None:
        self.is_closed = False
        self.on_session_end: Callable[[Session], None] = lambda session: None
        self._last_step = time.monotonic()
        self._inside = 0
        self._is_empty = asyncio.Event()
        self.steps = Turnstile(abreast=1)
        self.readers = Turnstile(abreast=8)
        """For replies that nobody watches, so that no step queues behind them."""

    @property
    def is_lull(self) -> bool:
        return not self._inside and time.monotonic() - self._last_step > _LULL_SECONDS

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
        self._inside, self._last_step = self._inside + change, time.monotonic()
        if self.is_closed and not self._inside:
            self._is_empty.set()

    async def drain(self) -> None:
        self.is_closed = True
        if self._inside:
            await self._is_empty.wait()
