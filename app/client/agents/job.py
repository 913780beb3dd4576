"""A shell job's output as a client sees it."""

import asyncio
import codecs
from collections.abc import Callable
from contextlib import suppress

from roost.app.client.connection import Service
from roost.app.config.errors import RoostError
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Close
from roost.app.protocol.text import plain_output
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.shell_jobs import FollowJob, JobOutput, TypeIntoJob

_MOST_LINES = 10_000
_LONGEST_LINE = 4_000


class JobClient:
    def __init__(self, row: Row, service: Service) -> None:
        self.row = row
        self.lines = [""]
        self.first = 0
        """The number of the first line that is still kept."""
        self.has_ended = False
        self.on_change: Callable[[], None] = lambda: None
        self._service = service
        self._machine = service.machine(row.host)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        self._keeper: asyncio.Task[None] | None = None

    async def follow(self) -> None:
        connection = await self._machine.connect()
        connection.listeners[self.row.session] = self._apply
        self.lines, self.first, self._unfinished = [""], 0, ""
        await connection.request(FollowJob(self.row.id))
        self._keeper = asyncio.create_task(self._keep(connection.reading))

    async def _keep(self, reading: asyncio.Task[None]) -> None:
        await asyncio.shield(reading)
        await self._machine.wait_for_return()
        with suppress(RoostError):
            await self.follow()

    async def send(self, data: bytes = b"", size: tuple[int, int] | None = None) -> None:
        if not self.has_ended:
            await self._service.request(TypeIntoJob(self.row.id, data, size))

    async def leave(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        if self._machine.is_connected:
            (await self._machine.connect()).listeners.pop(self.row.session, None)
            with suppress(RoostError):
                await self._service.request(Close(self.row.session))

    def _apply(self, event: Event) -> None:
        if not isinstance(event, JobOutput):
            return
        text = self._unfinished + self._decoder.decode(event.data)
        self._unfinished = text.rpartition("\n")[2][-_LONGEST_LINE:]
        self.lines[-1:] = [line[:_LONGEST_LINE] for line in plain_output(text).split("\n")]
        self.first += (extra := max(len(self.lines) - _MOST_LINES, 0))
        del self.lines[:extra]
        self.has_ended = event.has_ended
        self.on_change()
