"""A session's log: append-only JSON Lines, with one writer."""

import asyncio
import fcntl
import os
import sys
import time
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import cast

import msgspec
from msgspec import Raw

from roost.app.config.errors import RoostError
from roost.app.config.files import MIB, make_private_folder, try_lock, unlock
from roost.app.engine.branch import Branch, read_branch
from roost.app.protocol.events import Page, decode_event
from roost.app.protocol.records import Record

_PAGE_RECORDS = 200
_PAGE_BYTES = MIB


class LogError(RoostError):
    pass


def line_start(kind: type[Record]) -> bytes:
    """How such a record's line begins, so that it can be found without decoding the others."""
    return f'{{"type":"{kind.__struct_config__.tag}"'.encode()


def _flush_to_disk(descriptor: int) -> None:
    # On macOS, `fsync` leaves the data in the drive's cache. Not every file system can do more.
    if sys.platform == "darwin":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


class Log:
    def __init__(self, path: Path, *, create: bool, read_only: bool = False) -> None:
        """Take the log's lock, unless only to read. Whoever holds it owns the session."""
        self.path = path
        self.damaged_lines: list[int] = []
        """Lines that could not be read, and that the user has not yet been told of."""
        try:
            if create:
                make_private_folder(path.parent)
            flags = os.O_APPEND | (os.O_CREAT | os.O_EXCL if create else 0)
            descriptor = os.open(path, os.O_RDONLY) if read_only else try_lock(path, flags)
        except OSError as error:
            raise LogError(f"Cannot open the session log {path}: {error.strerror}.") from None
        if descriptor is None:
            raise LogError(f"Session {path.stem} is in use by another Roost process.")
        self._descriptor = descriptor
        # Where the records of the current branch are, so that history need not stay in memory.
        self._starts, self._lengths = array("Q"), array("Q")
        self.last_id = self._tip = 0
        self._is_torn = False
        self._writes = self._writes_synced = 0
        self._held: list[bytes] = []
        """Records that count already, but that the disk has had no room for."""
        self._syncing = asyncio.Lock()

    def load(self) -> Iterator[Record]:
        """Find the branch to append to. Its records are read as they are asked for."""
        self.follow(branch := read_branch(self.path))
        return branch.records()

    def follow(self, branch: Branch) -> None:
        """Append to `branch` from now on."""
        self._starts, self._lengths = branch.starts[:], branch.lengths[:]
        self._tip, self.last_id = branch.tip, branch.last_id
        self._is_torn, self.damaged_lines = branch.is_torn, branch.damaged_lines
        self._held = []

    def append(self, record: Record, *, after: int | None = None, may_hold: bool = False) -> Raw:
        """Fill in the record's id, parent and time, write it, and give its encoded form.

        `after` an earlier record, it starts a branch, which must then be read and followed.
        With `may_hold`, one that cannot be written goes out before the next, so that the file
        never lacks anything but the end of what the session knows.
        """
        record.id, record.time = self.last_id + 1, round(time.time(), 3)
        record.parent = self._tip if after is None else after
        encoded = msgspec.json.encode(record)
        self._held.append(encoded)
        try:
            self._write_held()
        except LogError:
            if not may_hold:
                self._held.pop()
                raise
        self.last_id = self._tip = record.id
        return Raw(encoded)

    def _write_held(self) -> None:
        while self._held:
            try:
                self._starts.append(self._write(self._held[0]))
            except OSError as error:
                raise LogError(
                    f"Cannot write the session log {self.path}: {error.strerror}."
                ) from None
            self._lengths.append(len(self._held.pop(0)))

    def _write(self, encoded: bytes) -> int:
        """Write a whole line or nothing, and give where it starts."""
        end = os.lseek(self._descriptor, 0, os.SEEK_END)
        unwritten = memoryview((b"\n" if self._is_torn else b"") + encoded + b"\n")
        start = end + self._is_torn
        try:
            while unwritten:
                unwritten = unwritten[os.write(self._descriptor, unwritten) :]
        except OSError:
            was_torn, self._is_torn = self._is_torn, True
            with suppress(OSError):
                os.ftruncate(self._descriptor, end)
                self._is_torn = was_torn
            raise
        self._is_torn, self._writes = False, self._writes + 1
        return start

    async def sync(self) -> None:
        self._write_held()
        wanted = self._writes
        async with self._syncing:
            if self._writes_synced < wanted:
                covered = self._writes
                try:
                    await asyncio.to_thread(_flush_to_disk, self._descriptor)
                except OSError as error:
                    raise LogError(
                        f"Cannot save the session log {self.path}: {error.strerror}."
                    ) from None
                self._writes_synced = covered

    def page(self, before: int | None = None) -> Page:
        """The newest records among the branch's first `before`."""
        first = end = min(len(self._starts), len(self._starts) if before is None else before)
        size = 0
        while first > 0 and end - first < _PAGE_RECORDS and size < _PAGE_BYTES:
            first -= 1
            size += self._lengths[first]
        spans = zip(self._lengths[first:end], self._starts[first:end], strict=True)
        written = (os.pread(self._descriptor, *span) for span in spans)
        held = self._held if before is None else []
        return Page([*map(Raw, (*written, *held))], first)

    def newest_first(self) -> Iterator[Record]:
        """The branch as it is now. Reading it blocks, and is safe on another thread."""
        held = [cast(Record, decode_event(line)) for line in reversed(self._held)]
        written = Branch(self.path, self._starts[:], self._lengths[:])
        return chain(held, written.records(newest_first=True))

    def close(self) -> None:
        with suppress(LogError):
            self._write_held()
        unlock(self._descriptor)
        # A late write must fail, not land in whichever file is given the number next.
        self._descriptor = -1
