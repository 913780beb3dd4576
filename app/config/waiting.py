"""Waiting for something that may not come, and work that nobody waits for."""

import asyncio
from collections.abc import Awaitable, Coroutine, Iterator
from contextlib import contextmanager, suppress


async def wait_at_most(seconds: float | None, work: Awaitable[object]) -> None:
    """When the time is up, `work` is cancelled, and that is no error."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work


@contextmanager
def alongside(work: Coroutine[None, None, object]) -> Iterator[None]:
    """Have `work` go on until the block ends."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
