"""A client's copy of every machine's roster. Workers push each change, so nothing polls."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from roost.app.client.connection import Service
from roost.app.client.stream import Connection
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.protocol.records import Event
from roost.app.protocol.topics.fleet import RosterChanged, Row, WatchRoster

Change = tuple[Row | None, Row | None]
"""A row before and after. None if it is new, or gone."""


class Roster:
    def __init__(self, service: Service, launch: Launch) -> None:
        self.rows = service.rows
        self.watchers: list[Callable[[list[Change]], None]] = []
        self._service = service
        self._launch = replace(launch, flags=Flags()) if launch.host else launch
        self._keepers: dict[str, asyncio.Task[None]] = {}
        """By host."""

    @property
    def problems(self) -> list[str]:
        """A line for each host that is out of reach."""
        hosts = self._service.hosts.values()
        return [host.problem.partition("\n")[0] for host in hosts if host.problem]

    def row_of(self, session: str) -> Row | None:
        return next((row for row in self.rows.values() if row.session == session), None)

    async def watch(self) -> None:
        """Return once this machine's rows are whole. Those of hosts come when they can."""
        self._keepers[""] = asyncio.create_task(self._keep("", await self._subscribe("")))
        self.follow_hosts()

    def follow_hosts(self) -> None:
        hosts = self._service.read_hosts()
        for name in self._keepers.keys() - {"", *hosts}:
            self._keepers.pop(name).cancel()
            self._apply(name, RosterChanged(is_whole=True))
        for name in hosts.keys() - self._keepers.keys():
            hosts[name].on_change = partial(self._link_changed, name)
            self._keepers[name] = asyncio.create_task(self._keep(name, None))

    def close(self) -> None:
        for host in self._service.hosts.values():
            host.on_change = lambda: None
        for keeper in self._keepers.values():
            keeper.cancel()

    def update(self, *rows: Row) -> None:
        """Take in the result of a request, if the roster's own news of it is still to come."""
        for row in rows:
            if row.id not in self.rows:
                self._apply(row.host, RosterChanged((row,)))

    async def _subscribe(self, host: str) -> Connection:
        connection = await self._service.machine(host).connect()
        connection.listeners[""] = partial(self._apply, host)
        await connection.request(WatchRoster(self._launch))
        return connection

    async def _keep(self, host: str, connection: Connection | None) -> None:
        machine = self._service.machine(host)
        while True:
            if connection:
                await asyncio.shield(connection.reading)
            await machine.wait_for_return()
            with suppress(RoostError, OSError):
                connection = await self._subscribe(host)
                continue
            await asyncio.sleep(1)

    def _link_changed(self, name: str) -> None:
        if (host := self._service.hosts.get(name)) and host.problem:
            theirs = (row for row in self.rows.values() if row.host == name)
            self._apply(name, RosterChanged(tuple(replace(r, is_offline=True) for r in theirs)))
        self._tell([])

    def _apply(self, host: str, event: Event) -> None:
        if not isinstance(event, RosterChanged):
            return
        gone = self.rows.keys() - {row.id for row in event.rows} if event.is_whole else ()
        changes: list[Change] = [
            (self.rows.pop(key), None)
            for key in (*gone, *event.removed)
            if key in self.rows and self.rows[key].host == host
        ]
        for row in event.rows:
            before = self.rows.get(row.id)
            if before != row and self._service.owners.claim(host, row.id, row.session):
                changes.append((before, row))
                self.rows[row.id] = row
        if changes:
            self._tell(changes)

    def _tell(self, changes: list[Change]) -> None:
        for watcher in self.watchers:
            watcher(changes)
