"""`daemon/roster.json`, from which `roost agents --json` answers without loading the protocol.

It is written on a thread, because replacing a file can wait long for a busy disk. For as long as
it is behind the roster, the worker holds a lock that tells readers to ask instead.
"""

import asyncio
import logging
import os

import msgspec
from msgspec import Raw

from roost.app.config.files import make_private_folder
from roost.app.config.runtime import Runtime, machine_key
from roost.app.protocol.listing import listing_entry
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.wire import raw

# In a rush of changes it would be behind anyway, and writing it without pause slows the loop.
_REST_SECONDS = 0.1


class Bulletin:
    def __init__(self, runtime: Runtime) -> None:
        self._file = runtime.paths.roster
        self._lock = os.open(runtime.roster_lock, os.O_RDWR | os.O_CREAT, 0o600)
        self._entries: dict[str, Raw] = {}
        self._is_due = False
        self._posting: asyncio.Task[None] | None = None

    def note(self, id: str, row: Row | None) -> None:
        entry = row and raw((row.directory, listing_entry(row)))
        if entry == self._entries.get(id):
            return
        if entry:
            self._entries[id] = entry
        else:
            del self._entries[id]
        self._is_due = True
        if not self._posting:
            # Not `flock`: a reader can test this kind without taking it, so it is never in the way.
            os.lockf(self._lock, os.F_TLOCK, 0)
            self._posting = asyncio.create_task(self._post())

    async def _post(self) -> None:
        try:
            while self._is_due:
                self._is_due = False
                await asyncio.to_thread(self._write, list(self._entries.values()))
                if self._is_due:
                    await asyncio.sleep(_REST_SECONDS)
            os.lockf(self._lock, os.F_ULOCK, 0)
        except OSError as error:
            logging.error("Cannot write %s: %s", self._file, error)
        self._posting = None

    def _write(self, rows: list[Raw]) -> None:
        """Not synced, because it is believed only while this worker lives."""
        content = {"worker": [machine_key(), os.getpid()], "rows": rows}
        draft = self._file.with_suffix(f".{machine_key()}")
        make_private_folder(draft.parent)
        draft.write_bytes(msgspec.json.encode(content))
        draft.replace(self._file)
