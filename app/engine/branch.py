"""Reading the part of a log that counts. A rewind leaves the rest behind."""

from array import array
from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import msgspec

from roost.app.config.errors import RoostError
from roost.app.protocol.events import decode_event
from roost.app.protocol.records import LOG_VERSION, Record, SessionReopened, SessionStarted


class _Links(msgspec.Struct):
    """What every record has, including one that a later version wrote."""

    id: int
    parent: int = 0


_links = msgspec.json.Decoder(_Links)
_BUFFER = 1 << 18


@dataclass
class Branch:
    """Where its lines are in the log. A long one's records are never all in memory at once."""

    path: Path
    starts: "array[int]" = field(default_factory=lambda: array("Q"))
    lengths: "array[int]" = field(default_factory=lambda: array("Q"))
    tip: int = 0
    last_id: int = 0
    is_torn: bool = False
    damaged_lines: list[int] = field(default_factory=list)

    def records(self, *, newest_first: bool = False) -> Iterator[Record]:
        """Blocks."""
        with self.path.open("rb", _BUFFER) as file:
            for index in range(len(self.starts))[:: -1 if newest_first else 1]:
                file.seek(self.starts[index])
                if isinstance(record := decode_event(file.read(self.lengths[index])), Record):
                    yield record


def read_branch(path: Path) -> Branch:
    """The newest record's ancestors, and all else that a rewind does not undo, in order."""
    branch, follows, counts = Branch(path), list[int](), list[bool]()
    ids = list[int]()
    for links in _read(branch):
        # Ids only grow, so a record whose parent was lost follows the one before that.
        follows.append(bisect_right(ids, links.parent) - 1)
        counts.append(isinstance(links, Record) and not links.undone_by_rewind)
        ids.append(links.id)
    branch.tip, branch.last_id = ids[-1] if ids else 0, max(ids, default=0)
    index = len(ids) - 1
    while index >= 0:
        counts[index] = True
        index = follows[index]
    branch.starts = array("Q", compress(branch.starts, counts))
    branch.lengths = array("Q", compress(branch.lengths, counts))
    return branch


def _read(branch: Branch) -> Iterator[Record | _Links]:
    """Each line that is whole, once `branch` has its place."""
    start = 0
    with branch.path.open("rb", _BUFFER) as file:
        for number, data in enumerate(file, 1):
            branch.is_torn = not data.endswith(b"\n")
            if number == 1 and data.startswith(BOM_UTF8):
                data, start = data.removeprefix(BOM_UTF8), len(BOM_UTF8)
            try:
                event = decode_event(data)
                links = event if isinstance(event, Record) else _links.decode(data)
            except (ValueError, RecursionError):
                if data.strip():
                    branch.damaged_lines.append(number)
            else:
                if isinstance(links, SessionReopened):
                    branch.damaged_lines.clear()
                elif isinstance(links, SessionStarted) and links.version > LOG_VERSION:
                    raise RoostError(
                        f"{branch.path} was written by a newer Roost. Upgrade to open it."
                    )
                branch.starts.append(start)
                branch.lengths.append(len(data.rstrip()))
                yield links
            start += len(data)
