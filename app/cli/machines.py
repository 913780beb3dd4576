"""This machine's worker and the hosts' as one, for commands that run to an end."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.hosts import host_entry, known_hosts
from roost.app.config.paths import Paths, short_hash
from roost.app.protocol.hosts.routing import Owners
from roost.app.protocol.link import Link
from roost.app.protocol.lookup import find_row
from roost.app.protocol.nested import each
from roost.app.protocol.requests import Request
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import FindRow, ListDeleted, ListRows, Row

T = TypeVar("T")
_DOWN_SECONDS = 60


class Machines:
    def __init__(self, local: Callable[[], Link]) -> None:
        self._local = local
        self._paths = Paths(os.environ)
        self._owners = Owners()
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

    def of_hosts(self, request: Request[list[Row]], *, is_polled: bool = False) -> list[Row]:
        """A host that fails is named on stderr and left out."""
        if not (names := known_hosts(self._paths)):
            return []
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(names)) as pool:
            answers = pool.map(partial(self._ask, request, is_polled), names)
        return self._owned([row for rows in answers for row in rows])

    def _ask(self, request: Request[list[Row]], is_polled: bool, name: str) -> list[Row]:
        failure = self._paths.cache / "hosts" / short_hash(name)
        try:
            # A status bar must not wait for a dead host on every poll.
            if (
                is_polled
                and failure.exists()
                and time.time() - failure.stat().st_mtime < _DOWN_SECONDS
            ):
                print(f"roost: {printable(name)} was unreachable a moment ago.", file=sys.stderr)
                return []
            rows = self._link(name).request(request)
        except RoostError as error:
            print(f"roost: {printable(str(error))}", file=sys.stderr)
            make_private_folder(failure.parent)
            failure.touch()
            return []
        failure.unlink(missing_ok=True)
        return rows

    def _find(self, query: str) -> Row:
        """The whole id or name of a session here never waits for a host."""
        rows = self._owned(self._link("").request(ListRows()))
        with suppress(RoostError):
            row = find_row(rows, query)
            if query.strip().casefold() in (row.id, row.session, row.label.casefold()):
                return row
        return find_row(rows + self.of_hosts(ListRows()), query)

    def _owned(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if self._owners.claim(row.host, row.id, row.session)]

    def _link(self, host: str) -> Link:
        if host not in self._links:
            self._links[host] = self._dial(host) if host else self._local()
        return self._links[host]

    def _dial(self, host: str) -> Link:
        from roost.app.protocol.hosts.link import HostLink

        return HostLink(host, host_entry(self._paths, host), os.environ).connect()
