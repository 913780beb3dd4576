"""Keeping a list of rows true while a command has it open."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from roost.app.client.connection import Service
from roost.app.config.errors import RoostError
from roost.app.config.waiting import alongside
from roost.app.protocol.topics.fleet import ListRows, Row

_SECONDS = 0.5


@asynccontextmanager
async def following_rows(
    service: Service, take: Callable[[list[Row]], object]
) -> AsyncIterator[None]:
    """A connection has one roster watcher, which is the front end's, so this asks instead."""

    async def follow() -> None:
        while True:
            await asyncio.sleep(_SECONDS)
            if service.is_connected:
                with suppress(RoostError):
                    take(await service.request(ListRows()))

    take(await service.request(ListRows()))
    with alongside(follow()):
        yield
