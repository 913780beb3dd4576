"""This machine's worker and the hosts' as one, for commands that run to an end."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from roost.app.cli.outages import Outages
from roost.app.config.errors import RoostError
from roost.app.config.hosts import host_entry, known_hosts
from roost.app.config.paths import Paths
from roost.app.protocol.hosts.routing import Owners
from roost.app.protocol.link import Link
from roost.app.protocol.lookup import find_row
from roost.app.protocol.nested import each
from roost.app.protocol.requests import Request
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import FindRow, ListDeleted, ListRows, Row

T = TypeVar("T")
_LISTING_SECONDS = 10


class Machines:
    def __init__(self, local: Callable[[], Link]) -> None:
        self._local = local
        self._paths = Paths(os.environ)
        self._owners = Owners()
        self._outages = Outages(self._paths)
        self._links: dict[str, Link] = {}

    def request(self, request: Request[T]) -> T:
        if isinstance(request, FindRow):
            return cast(T, self._find(request.query))
        if isinstance(request, (ListRows, ListDeleted)):
            return cast(T, self._owned(self._link("").request(request)) + self.of_hosts(request))
        result = self._link(self._owners.host_for(request)).request(request)
        self._owned(each(Row, result))
        return result

    def hang_up(self) -> None:
        """The next request to each machine connects afresh."""
        while self._links:
            self._links.popitem()[1].close()

    def of_hosts(self, request: Request[list[Row]], *, skips_dead: bool = True) -> list[Row]:
        """A host that fails is named on stderr and left out."""
        hosts = known_hosts(self._paths)
        dead = self._outages.among(hosts) if skips_dead else []
        for name in dead:
            _warn(f"{name} is left out, as it was down a moment ago. `roost host list` tries it.")
        if not (names := [name for name in hosts if name not in dead]):
            return []
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(names)) as pool:
            answers = pool.map(partial(self._ask, request), names)
        return self._owned([row for rows in answers for row in rows])

    def _ask(self, request: Request[list[Row]], name: str) -> list[Row]:
        try:
            return self._link(name, _LISTING_SECONDS).request(request, _LISTING_SECONDS)
        except RoostError as error:
            _warn(str(error))
            self._outages.begin(name)
            return []

    def _find(self, query: str) -> Row:
        """The whole id or name of a session here never waits for a host."""
        rows = self._owned(self._link("").request(ListRows()))
        with suppress(RoostError):
            row = find_row(rows, query)
            if query.strip().casefold() in (row.id, row.session, row.label.casefold()):
                return row
        if self._outages.among(known_hosts(self._paths)):
            with suppress(RoostError):
                return find_row(rows + self.of_hosts(ListRows()), query)
        return find_row(rows + self.of_hosts(ListRows(), skips_dead=False), query)

    def _owned(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if self._owners.claim(row.host, row.id, row.session)]

    def _link(self, host: str, seconds: float | None = None) -> Link:
        if host not in self._links:
            self._links[host] = self._dial(host, seconds) if host else self._local()
        return self._links[host]

    def _dial(self, host: str, seconds: float | None) -> Link:
        from roost.app.protocol.hosts.link import HostLink

        link = HostLink(host, host_entry(self._paths, host), os.environ).connect(seconds)
        self._outages.end(host)
        return link


def _warn(text: str) -> None:
    print(f"roost: {printable(text)}", file=sys.stderr)
