"""Waiting for something that may not come, and work that nobody waits for."""

import asyncio
from collections.abc import Awaitable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


async def wait_at_most(seconds: float | None, work: Awaitable[object]) -> None:
    """When the time is up, `work` is cancelled, and that is no error."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work


async def unless(event: asyncio.Event, work: Coroutine[None, None, T]) -> T | None:
    """If the event comes first, `work` is cancelled."""
    working, waiting = asyncio.create_task(work), asyncio.create_task(event.wait())
    try:
        await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        working.cancel()
        waiting.cancel()


@contextmanager
def alongside(work: Coroutine[None, None, object]) -> Iterator[None]:
    """Have `work` go on until the block ends."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
