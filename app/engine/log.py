"""A session's log: append-only JSON Lines, with one writer."""

import asyncio
import os
import time
from array import array
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Raw

from roost.app.config.errors import RoostError
from roost.app.config.files import MIB, make_private_folder, try_lock
from roost.app.protocol.events import Page, decode_event
from roost.app.protocol.records import LOG_VERSION, Record, SessionReopened, SessionStarted

_PAGE_RECORDS = 200
_PAGE_BYTES = MIB


class LogError(RoostError):
    pass


def line_start(kind: type[Record]) -> bytes:
    """How such a record's line begins, so that it can be found without decoding the others."""
    return f'{{"type":"{kind.__struct_config__.tag}"'.encode()


class _Links(msgspec.Struct):
    """What every record has, including one that a later version wrote."""

    id: int
    parent: int = 0


class _Line(NamedTuple):
    record: Record | None
    follows: int | None
    """The index of its parent's line."""
    start: int
    length: int


class Log:
    def __init__(self, path: Path, *, create: bool, read_only: bool = False) -> None:
        """Take the log's lock, unless only to read. Whoever holds it owns the session."""
        self.path = path
        self.damaged_lines: list[int] = []
        """Lines that could not be read, and that the user has not yet been told of."""
        try:
            if create:
                make_private_folder(path.parent)
            flags = os.O_APPEND | (os.O_CREAT | os.O_EXCL) * create
            descriptor = os.open(path, os.O_RDONLY) if read_only else try_lock(path, flags)
        except OSError as error:
            raise LogError(f"Cannot open the session log {path}: {error.strerror}.") from None
        if descriptor is None:
            raise LogError(f"Session {path.stem} is in use by another Roost process.")
        self._descriptor = descriptor
        # Where the records of the current branch are, so that history need not stay in memory.
        self._starts, self._lengths = array("Q"), array("Q")
        self._last_id = self._tip = 0
        self._is_torn = self._is_dirty = False
        self._syncing = asyncio.Lock()

    def load(self) -> list[Record]:
        """The records from the first to the newest, along the newest one's branch."""
        lines: list[_Line] = []
        index_of: dict[int, int] = {}
        start = 0
        with self.path.open("rb") as file:
            for number, data in enumerate(file, 1):
                self._is_torn = not data.endswith(b"\n")
                try:
                    record = decode_event(data)
                    links = (
                        record
                        if isinstance(record, Record)
                        else msgspec.json.decode(data, type=_Links)
                    )
                except ValueError:
                    self.damaged_lines += [number] * bool(data.strip())
                else:
                    # A record whose parent was lost follows whatever came before it.
                    follows = index_of.get(links.parent, len(lines) - 1 if lines else None)
                    index_of[links.id] = len(lines)
                    known = record if isinstance(record, Record) else None
                    lines.append(_Line(known, follows, start, len(data.rstrip())))
                    self._tip, self._last_id = links.id, max(self._last_id, links.id)
                    self._check(known)
                start += len(data)
        branch, index = [], len(lines) - 1 if lines else None
        while index is not None:
            branch.append(lines[index])
            index = lines[index].follows
        branch.reverse()
        self._starts.extend(line.start for line in branch)
        self._lengths.extend(line.length for line in branch)
        return [line.record for line in branch if line.record]

    def _check(self, record: Record | None) -> None:
        if isinstance(record, SessionReopened):
            self.damaged_lines.clear()
        elif isinstance(record, SessionStarted) and record.version > LOG_VERSION:
            raise LogError(f"{self.path} was written by a newer Roost. Upgrade to open it.")

    def append(self, record: Record) -> Raw:
        """Fill in the record's id, parent and time, write it, and give its encoded form."""
        record.id, record.parent, record.time = self._last_id + 1, self._tip, round(time.time(), 3)
        encoded = msgspec.json.encode(record)
        unwritten = memoryview(b"\n" * self._is_torn + encoded + b"\n")
        end = os.lseek(self._descriptor, 0, os.SEEK_END) + len(unwritten)
        try:
            while unwritten:
                unwritten = unwritten[os.write(self._descriptor, unwritten) :]
                self._is_torn = bool(unwritten)
        except OSError as error:
            raise LogError(f"Cannot write the session log {self.path}: {error.strerror}.") from None
        self._starts.append(end - len(encoded) - 1)
        self._lengths.append(len(encoded))
        self._last_id = self._tip = record.id
        self._is_dirty = True
        return Raw(encoded)

    async def sync(self) -> None:
        async with self._syncing:
            if self._is_dirty:
                self._is_dirty = False
                try:
                    await asyncio.to_thread(os.fsync, self._descriptor)
                except OSError as error:
                    raise LogError(
                        f"Cannot save the session log {self.path}: {error.strerror}."
                    ) from None

    def page(self, before: int | None = None) -> Page:
        """The newest records among the branch's first `before`."""
        first = end = min(len(self._starts), len(self._starts) if before is None else before)
        size = 0
        while first > 0 and end - first < _PAGE_RECORDS and size < _PAGE_BYTES:
            first -= 1
            size += self._lengths[first]
        spans = zip(self._lengths[first:end], self._starts[first:end], strict=True)
        return Page([Raw(os.pread(self._descriptor, *span)) for span in spans], first)

    def close(self) -> None:
        os.close(self._descriptor)
        # A late write must fail, not land in whichever file is given the number next.
        self._descriptor = -1
