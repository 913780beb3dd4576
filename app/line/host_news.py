"""Hosts answer after the list has been read out, and their links come and go."""

from collections.abc import Iterator

from roost.app.client.agents.roster import Change
from roost.app.client.connection import Service
from roost.app.protocol.topics.fleet import Row


class HostNews:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._down: set[str] = set()
        self._listed = {row.host for row in service.rows.values()}

    def of_links(self) -> Iterator[str]:
        """Once for each outage, however many tries fail."""
        for name, host in self._service.hosts.items():
            if bool(host.problem) != (name in self._down):
                self._down ^= {name}
                yield host.problem.partition("\n")[0] or f"{name} is back."

    def first_rows(self, changes: list[Change]) -> list[Row]:
        rows = [row for _, row in changes if row and row.host and row.host not in self._listed]
        self._listed |= {row.host for row in rows}
        return rows
