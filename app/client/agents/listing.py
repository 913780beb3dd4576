"""What the list shows, and which line of it is selected."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from roost.app.client.agents import groups
from roost.app.client.agents.filters import Filter, filter_for
from roost.app.client.agents.groups import Entry, Group, More, key_of
from roost.app.config.paths import Paths
from roost.app.protocol.topics.fleet import Row


class Listing:
    def __init__(self, rows: Mapping[str, Row], paths: Paths, under: Path | None = None) -> None:
        """With `under`, only the sessions that were started in that folder or below it."""
        self.is_by_directory = False
        self.height: int | None = None
        """Lines available, if finished rows should fold to fit them."""
        self.filter: Filter | None = None
        self.entries: list[Entry] = []
        self.rows: list[Row] = []
        """All that are in scope, whether or not they are shown."""
        self._all = rows
        self._is_in_scope = cache(lambda folder: not under or Path(folder).is_relative_to(under))
        self._title_of = cache(lambda folder: paths.shorten(Path(folder)))
        self._groups: list[Group] = []
        self._collapsed: set[str] = set()
        self._is_unfolded = False
        self._key = self._typed = ""
        self.place = 1

    @property
    def selected(self) -> Entry | None:
        return self.entries[self.place] if self._key else None

    @property
    def row(self) -> Row | None:
        return self.selected if isinstance(self.selected, Row) else None

    def covers(self, row: Row) -> bool:
        return self._is_in_scope(row.directory)

    def refresh(self, *, is_filter_new: bool = False) -> None:
        """The selection stays with its row wherever that goes, or else passes to a neighbour."""
        self.rows = [row for row in self._all.values() if self.covers(row)]
        # Or stopping a row would hide it, and the second press would stop its neighbour.
        kept = "" if is_filter_new else self._key
        rows = [row for row in self.rows if not self.filter or row.id == kept or self.filter(row)]
        found = (
            groups.by_directory(rows, self._title_of)
            if self.is_by_directory
            else groups.by_state(rows)
        )
        self._groups = [group._replace(is_collapsed=self._is_shut(group)) for group in found]
        # Each group has a title, and a blank line parts it from the next.
        folds = self.height is not None and not (self._is_unfolded or self.filter)
        room = (self.height or 0) - 2 * len(found) + 1 if folds else None
        self.entries = groups.entries(self._groups, room, (self._key,))
        keys = list(map(key_of, self.entries))
        self._go_to(keys.index(self._key) if self._key in keys else self._nearest_row())
        if not self.rows:
            self.entries = list(groups.empty_groups())

    def narrow(self, text: str) -> bool:
        """Filter by what has been typed, if it is a filter. True if the list may have changed."""
        if text == self._typed:
            return False
        had_filter, self.filter, self._typed = self.filter, filter_for(text, self.rows), text
        if is_changed := bool(self.filter or had_filter):
            self.refresh(is_filter_new=True)
        return is_changed

    def select(self, key: str) -> None:
        self._key = key
        self.refresh()

    def move(self, steps: int, *, among_rows: bool = False) -> None:
        places = [n for n, e in enumerate(self.entries) if isinstance(e, Row) or not among_rows]
        ahead = [n for n in places[:: 1 if steps > 0 else -1] if (n - self.place) * steps > 0]
        if ahead and self._key:
            self._go_to(ahead[: abs(steps)][-1])

    def toggle(self) -> None:
        """Collapse or expand the selected group, or unfold the finished rows."""
        if isinstance(self.selected, Group):
            self._collapsed ^= {self.selected.title}
            self._is_unfolded &= self.selected.title != groups.COMPLETED
        elif isinstance(self.selected, More):
            self._is_unfolded = True
        self.refresh()

    def neighbour(self, step: int) -> Row | None:
        """The next row up or down in the selected row's group."""
        place = self.place + step
        beside = self.entries[place] if self.row and 0 <= place < len(self.entries) else None
        return beside if isinstance(beside, Row) else None

    def rows_around(self) -> list[Row]:
        """The nearest row below the selection, and the nearest above, in any group."""
        # A group's title may stand between.
        below, above = self.entries[self.place + 1 :][:2], self.entries[: self.place][-2:]
        return [*_first_row(below), *_first_row(reversed(above))]

    @property
    def directory(self) -> tuple[str, str] | None:
        """The folder and host of the selected row, or of the selected group's first."""
        row = self.selected.rows[0] if isinstance(self.selected, Group) else self.row
        return (row.directory, row.host) if row else None

    def nth_in_directory(self, number: int) -> Row | None:
        rows = [r for g in self._groups for r in g.rows if (r.directory, r.host) == self.directory]
        return rows[number - 1] if number <= len(rows) else None

    def _is_shut(self, group: Group) -> bool:
        # The selected row stays in sight when it moves to a collapsed group.
        return (
            group.title in self._collapsed
            and not self.filter
            and all(row.id != self._key for row in group.rows)
        )

    def _nearest_row(self) -> int:
        places = [n for n, entry in enumerate(self.entries) if isinstance(entry, Row)]
        return min(places, key=lambda n: (abs(n - self.place), -n), default=0)

    def _go_to(self, place: int) -> None:
        self.place = place
        self._key = key_of(self.entries[place]) if self.entries else ""


def _first_row(entries: Iterable[Entry]) -> list[Row]:
    return [entry for entry in entries if isinstance(entry, Row)][:1]
