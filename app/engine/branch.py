"""Reading the part of a log that counts. A rewind leaves the rest behind."""

from bisect import bisect_right
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from roost.app.config.errors import RoostError
from roost.app.protocol.events import decode_event
from roost.app.protocol.records import LOG_VERSION, Record, SessionReopened, SessionStarted


class _Links(msgspec.Struct):
    """What every record has, including one that a later version wrote."""

    id: int
    parent: int = 0


class Line(NamedTuple):
    record: Record | None
    follows: int
    """The index of its parent's line, or -1."""
    start: int
    length: int


@dataclass
class Branch:
    lines: list[Line] = field(default_factory=list)
    tip: int = 0
    last_id: int = 0
    is_torn: bool = False
    damaged_lines: list[int] = field(default_factory=list)

    @property
    def records(self) -> list[Record]:
        return [line.record for line in self.lines if line.record]


def read_branch(path: Path) -> Branch:
    """The newest record's ancestors, and all else that a rewind does not undo, in order."""
    branch = _read(path)
    ancestors, index = set(), len(branch.lines) - 1
    while index >= 0:
        ancestors.add(index)
        index = branch.lines[index].follows
    branch.lines = [
        line
        for index, line in enumerate(branch.lines)
        if index in ancestors or (line.record and not line.record.undone_by_rewind)
    ]
    return branch


def _read(path: Path) -> Branch:
    branch, ids, start = Branch(), list[int](), 0
    with path.open("rb") as file:
        for number, data in enumerate(file, 1):
            branch.is_torn = not data.endswith(b"\n")
            if number == 1 and data.startswith(BOM_UTF8):
                data, start = data.removeprefix(BOM_UTF8), len(BOM_UTF8)
            try:
                event = decode_event(data)
                record = event if isinstance(event, Record) else None
                links = record or msgspec.json.decode(data, type=_Links)
            except (ValueError, RecursionError):
                branch.damaged_lines += [number] * bool(data.strip())
            else:
                # Ids only grow, so a record whose parent was lost follows the one before that.
                follows = bisect_right(ids, links.parent) - 1
                ids.append(links.id)
                branch.lines.append(Line(record, follows, start, len(data.rstrip())))
                branch.tip, branch.last_id = links.id, max(branch.last_id, links.id)
                if isinstance(record, SessionReopened):
                    branch.damaged_lines.clear()
                elif isinstance(record, SessionStarted) and record.version > LOG_VERSION:
                    raise RoostError(f"{path} was written by a newer Roost. Upgrade to open it.")
            start += len(data)
    return branch
