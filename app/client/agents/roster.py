"""A client's copy of the roster. The worker pushes every change, so nothing polls."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from roost.app.client.connection import Service
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.records import Event
from roost.app.protocol.topics.fleet import RosterChanged, Row, WatchRoster
from roost.app.protocol.wire import Disconnected

Change = tuple[Row | None, Row | None]
"""A row before and after. None if it is new, or gone."""


class Roster:
    def __init__(self, service: Service, launch: Launch) -> None:
        self.rows: dict[str, Row] = {}
        self.watchers: list[Callable[[list[Change]], None]] = []
        self._service = service
        self._launch = launch
        self._keeper: asyncio.Task[None] | None = None

    def row_of(self, session: str) -> Row | None:
        return next((row for row in self.rows.values() if row.session == session), None)

    async def watch(self) -> None:
        """Return once `rows` is whole. From then on it follows the worker, across restarts too."""
        connection = await self._service.connect()
        connection.listeners[""] = self._apply
        await connection.request(WatchRoster(self._launch))
        self._keeper = asyncio.create_task(self._keep(connection.reading))

    def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()

    def update(self, *rows: Row) -> None:
        """Take in the result of a request, if the roster's own news of it is still to come."""
        self._apply(RosterChanged(tuple(row for row in rows if row.id not in self.rows)))

    async def _keep(self, reading: asyncio.Task[None]) -> None:
        await asyncio.shield(reading)
        while True:
            await self._service.wait_for_return()
            with suppress(Disconnected, RoostError, OSError):
                return await self.watch()
            await asyncio.sleep(1)

    def _apply(self, event: Event) -> None:
        if not isinstance(event, RosterChanged):
            return
        gone = self.rows.keys() - {row.id for row in event.rows} if event.is_whole else ()
        changes: list[Change] = [
            (self.rows.pop(key), None) for key in (*gone, *event.removed) if key in self.rows
        ]
        for row in event.rows:
            if (before := self.rows.get(row.id)) != row:
                changes.append((before, row))
                self.rows[row.id] = row
        for watcher in self.watchers if changes else ():
            watcher(changes)
