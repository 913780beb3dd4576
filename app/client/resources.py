"""A session's processes, ports, CPU and memory, measured only while shown."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from roost.app.client.connection import Service
from roost.app.client.resource_words import resource_lines
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.costs import Measure
from roost.app.protocol.topics.fleet import Row

_REFRESH_SECONDS = 2


async def measure(service: Service, row: Row) -> list[str]:
    """Looking never starts a service that was stopped."""
    if service.is_connected and (row.is_loaded or row.is_active):
        with suppress(RoostError):
            (resources,) = (await service.request(Measure(row.id))).values()
            return resource_lines(resources)
    return []


class Gauge:
    """Keeps `lines` fresh for one row."""

    def __init__(self, service: Service, on_change: Callable[[], object]) -> None:
        self.lines: list[str] = []
        self._service = service
        self._on_change = on_change
        self._subject: object = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, row: Row | None) -> None:
        subject = row and (row.id, row.is_loaded or row.is_active)
        if subject != self._subject:
            if self._task:
                self._task.cancel()
            self._subject, self.lines = subject, []
            self._task = asyncio.create_task(self._refresh(row)) if row else None

    async def _refresh(self, row: Row) -> None:
        while True:
            if (lines := await measure(self._service, row)) != self.lines:
                self.lines = lines
                self._on_change()
            await asyncio.sleep(_REFRESH_SECONDS)
