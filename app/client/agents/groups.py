"""Sorting rows into groups, and folding the finished ones to fit."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from roost.app.protocol.topics.fleet import Row

PINNED, COMPLETED = "Pinned", "Completed"
_DESCRIPTIONS = {
    "Needs input": "Sessions with a question for you",
    "Working": "Sessions that go on while you are away",
    COMPLETED: "Results, ready to read",
}
_ORDER = (PINNED, "Ready for review", *_DESCRIPTIONS)
_FEWEST_SHOWN = 3


class Group(NamedTuple):
    title: str
    rows: tuple[Row, ...]
    description: str = ""
    """Only an empty list has these."""
    is_collapsed: bool = False


class More(NamedTuple):
    """Stands for the rows that were folded away."""

    hidden: int


Entry = Group | Row | More


def key_of(entry: Entry) -> str:
    if isinstance(entry, Row):
        return entry.id
    return f"group {entry.title}" if isinstance(entry, Group) else "more"


def empty_groups() -> list[Group]:
    return [Group(title, (), description) for title, description in _DESCRIPTIONS.items()]


def by_state(rows: Iterable[Row]) -> list[Group]:
    return sorted(_grouped(rows, _state_group), key=lambda group: _ORDER.index(group.title))


def by_directory(rows: Iterable[Row], title_of: Callable[[str], str]) -> list[Group]:
    groups = _grouped(
        rows, lambda row: f"{row.host}:{row.directory}" if row.host else title_of(row.directory)
    )
    return sorted(groups, key=lambda group: (group.title != PINNED, group.title))


def entries(groups: list[Group], room: int | None, keep: Collection[str]) -> list[Entry]:
    """With `room` for only so many rows, `Completed` gets what the other groups leave."""
    listed: list[Entry] = []
    for group in groups:
        rows = () if group.is_collapsed else group.rows
        listed.append(group)
        if group.title == COMPLETED and room is not None:
            listed += _folded(rows, room - sum(isinstance(e, Row) for e in listed), keep)
        else:
            listed += rows
    return listed


def _folded(rows: tuple[Row, ...], room: int, keep: Collection[str]) -> list[Entry]:
    if len(rows) <= max(room, _FEWEST_SHOWN + 1):
        return list(rows)
    kept = {row.id for row in rows if row.state == "failed" or row.not_deleted}
    others = [row.id for row in sorted(rows, key=_need_to_be_seen) if row.id not in kept]
    kept.update(others[: max(room - 1 - len(kept), _FEWEST_SHOWN)], keep)
    shown: list[Entry] = [row for row in rows if row.id in kept]
    return [*shown, More(len(rows) - len(shown))] if len(shown) < len(rows) else shown


def _need_to_be_seen(row: Row) -> tuple[bool, float]:
    """Work that has yet to land comes first, and then what has just finished."""
    return not row.files_to_land, -(row.ended or 0)


def _state_group(row: Row) -> str:
    if row.is_active or (row.will_repeat and row.state != "failed"):
        return "Needs input" if row.state == "blocked" else "Working"
    return "Ready for review" if any(pull.is_open for pull in row.pulls) else COMPLETED


def _grouped(rows: Iterable[Row], title_of: Callable[[Row], str]) -> list[Group]:
    found: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: (row.order, -row.created)):
        found.setdefault(PINNED if row.is_pinned else title_of(row), []).append(row)
    return [Group(title, tuple(members)) for title, members in found.items()]
