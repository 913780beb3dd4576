"""A front end's way to every worker: this machine's, and those of its hosts."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar, cast

from roost.app.client.browser_guard import BrowserGuard
from roost.app.client.stream import Connection, Guard
from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile
from roost.app.config.hosts import known_hosts
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.protocol.dialing import Dialer
from roost.app.protocol.hosts.routing import Owners
from roost.app.protocol.link import Link
from roost.app.protocol.nested import each
from roost.app.protocol.requests import Request
from roost.app.protocol.topics.fleet import ListRows, Row

if TYPE_CHECKING:
    from roost.app.client.remote_host import RemoteHost

T = TypeVar("T")


class ThisMachine:
    """One connection for all that a front end has open here, made again when it has ended."""

    def __init__(self, runtime: Runtime, on_wait: Callable[[str], None], guards: Sequence[Guard]):
        self._runtime = runtime
        self._on_wait = on_wait
        self._guards = guards
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._watching = asyncio.Lock()

    @property
    def is_connected(self) -> bool:
        return bool(self._connection and not self._connection.reading.done())

    async def connect(self) -> Connection:
        """Starts the service if it has to."""
        async with self._connecting:
            if not self._connection or self._connection.reading.done():
                self._connection = await Connection.over(await self._dial(), self._guards)
            return self._connection

    async def wait_for_return(self) -> None:
        """Until a worker is running again. This starts none, as it may have been stopped."""
        async with self._watching:
            pause = 0.05
            while not self.is_connected:
                await asyncio.sleep(pause := min(pause * 1.5, 2))
                with suppress(TimeoutError):
                    if link := await asyncio.to_thread(Link.dial, self._runtime, "status"):
                        link.close()
                        if link.welcome.state == "ready":
                            return

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    async def _dial(self) -> Link:
        loop = asyncio.get_running_loop()
        dialer = Dialer(self._runtime, lambda why: loop.call_soon_threadsafe(self._on_wait, why))
        while not (link := await asyncio.to_thread(dialer.attempt)):
            pass
        return link


class Service:
    def __init__(self, launch: Launch, on_wait: Callable[[str], None]) -> None:
        self.hosts: dict[str, RemoteHost] = {}
        self.owners = Owners()
        self.rows: dict[str, Row] = {}
        """Of every machine, by id. The roster keeps them."""
        self._launch = launch
        self._guards = [BrowserGuard()] if launch.in_browser else []
        self._here = ThisMachine(Runtime(launch.paths), on_wait, self._guards)

    @property
    def is_connected(self) -> bool:
        """To this machine's worker."""
        return self._here.is_connected

    def machine(self, host: str = "") -> "ThisMachine | RemoteHost":
        if host and host not in self.hosts and host not in self.read_hosts():
            raise RoostError(f"There is no host {host}.")
        return self.hosts[host] if host else self._here

    async def request(self, request: Request[T], host: str | None = None) -> T:
        """Unless `host` says where, it goes to the machine of its row, session or launch."""
        host = self.owners.host_for(request) if host is None else host
        result = await (await self.machine(host).connect()).request(request)
        if isinstance(request, ListRows) and not host:
            # As last heard, so that no list waits for a host.
            return cast(T, cast(list[Row], result) + [r for r in self.rows.values() if r.host])
        if host:
            for row in each(Row, result):
                self.owners.claim(host, row.id, row.session)
        return result

    def read_hosts(self) -> "dict[str, RemoteHost]":
        """Start connecting to any that the settings have gained."""
        with suppress(BrokenFile):
            entries = known_hosts(self._launch.paths)
            for name in self.hosts.keys() - entries.keys():
                self.hosts.pop(name).close()
            for name, entry in entries.items():
                from roost.app.client.remote_host import RemoteHost

                if name not in self.hosts:
                    self.hosts[name] = RemoteHost(name, entry, self._launch, self._guards)
        return self.hosts

    def close(self) -> None:
        self._here.close()
        for host in self.hosts.values():
            host.close()
