"""Finding the row that a user means."""

from collections.abc import Callable, Iterable

from roost.app.config.errors import RoostError
from roost.app.protocol.topics.fleet import Row


def find_row(rows: Iterable[Row], query: str, what: str = "session") -> Row:
    """An exact id wins, then an exact name, then a part of either."""
    rows, wanted = list(rows), query.strip().casefold()
    tests: tuple[Callable[[Row], bool], ...] = (
        lambda row: wanted in (row.id, row.session),
        lambda row: wanted == row.label.casefold(),
        lambda row: row.id.startswith(wanted) or wanted in row.label.casefold(),
    )
    if wanted:
        for test in tests:
            if len(found := list(filter(test, rows))) == 1:
                return found[0]
            if found:
                listed = ", ".join(f"{row.id} ({row.label})" for row in found[:10])
                raise RoostError(f"{query!r} matches {len(found)} sessions. Give an id: {listed}")
    raise RoostError(f"No {what} matches {query!r}.")
