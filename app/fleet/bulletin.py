"""`daemon/roster.json`, from which `roost agents --json` answers without loading the protocol."""

import asyncio
import logging
import os

import msgspec
from msgspec import Raw

from roost.app.config.files import make_private_folder
from roost.app.config.paths import Paths
from roost.app.config.runtime import machine_key
from roost.app.protocol.listing import listing_entry
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.wire import raw


class Bulletin:
    def __init__(self, paths: Paths) -> None:
        self._file = paths.roster
        self._entries: dict[str, Raw] = {}
        self._is_due = False

    def note(self, id: str, row: Row | None) -> None:
        entry = row and raw((row.directory, listing_entry(row)))
        if entry == self._entries.get(id):
            return
        if entry:
            self._entries[id] = entry
        else:
            del self._entries[id]
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self._write)

    def _write(self) -> None:
        """Not synced, because it is believed only while this worker lives."""
        self._is_due = False
        content = {"worker": [machine_key(), os.getpid()], "rows": list(self._entries.values())}
        draft = self._file.with_suffix(f".{machine_key()}")
        try:
            make_private_folder(draft.parent)
            draft.write_bytes(msgspec.json.encode(content))
            draft.replace(self._file)
        except OSError as error:
            logging.error("Cannot write %s: %s", self._file, error)
            self._file.unlink(missing_ok=True)
