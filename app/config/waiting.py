"""Waiting for something that may not come."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress


async def wait_at_most(seconds: float | None, work: Awaitable[object]) -> None:
    """When the time is up, `work` is cancelled, and that is no error."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work
