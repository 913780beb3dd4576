"""Every row, kept in step with the disk and with the clients that watch."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from roost.app.config.errors import RoostError, in_words
from roost.app.config.launch import Flags
from roost.app.config.paths import Paths, short_hash
from roost.app.fleet.store import RowStore
from roost.app.protocol.topics.fleet import RosterChanged, Row
from roost.app.protocol.wire import raw

# These change all through a turn. They are pushed in batches, and saved when it ends.
_RESTLESS = {"summary", "detail", "cost", "context_tokens"}
_BATCH_SECONDS = 0.25
# A row changes several times as a turn starts, and each save is a trip to the disk.
_GATHER_SECONDS = 0.05
_RETRY_SECONDS = 1


class Roster:
    def __init__(self, paths: Paths) -> None:
        self.store = RowStore(paths)
        self.watchers: list[Callable[[Raw], None]] = []
        self.on_change: Callable[[str, Row | None], None] = lambda id, row: None
        self._rows: dict[str, Row] = {}
        self._ids: dict[str, str] = {}
        self._unsent: set[str] = set()
        self._unsaved: dict[str, Flags | None] = {}
        self._failed: dict[str, tuple[Flags | None, OSError]] = {}
        self._retry: asyncio.TimerHandle | None = None
        self._batch: asyncio.TimerHandle | None = None
        self._saving: asyncio.Task[None] | None = None
        self._is_awaited = asyncio.Event()
        self._disk = asyncio.Lock()

    def __iter__(self) -> Iterator[Row]:
        return iter(list(self._rows.values()))

    def load(self) -> None:
        for row in self.store.load():
            self._put(row)
            self.on_change(row.id, row)

    def get(self, key: str) -> Row | None:
        """By the row's id or its session's."""
        return self._rows.get(self._ids.get(key, key))

    def require(self, key: str) -> Row:
        if not (row := self.get(key)):
            raise RoostError(f"There is no session {key} in the list.")
        return row

    def new_row(self, session: str, directory: str, **fields: Any) -> Row:
        # Ids that a user chose often differ only at the end.
        id = short_hash(session)[:8] if session[:8] in self._rows else session[:8]
        now = time.time()
        return Row(id, session, directory, now, order=-now, **fields)

    def add(self, row: Row, flags: Flags | None = None) -> Row:
        self._put(row)
        self._save_soon(row.id, flags)
        self._push(row.id)
        return row

    def update(self, key: str, **fields: Any) -> None:
        """A row that has been deleted stays so."""
        if not (row := self.get(key)):
            return
        if not (changed := {name for name, value in fields.items() if getattr(row, name) != value}):
            return
        self._put(row := replace(row, **fields))
        if row.is_active and changed <= _RESTLESS:
            self._unsent.add(row.id)
            self._batch = self._batch or asyncio.get_running_loop().call_later(
                _BATCH_SECONDS, self._push
            )
        else:
            self._save_soon(row.id)
            self._push(row.id)

    async def remove(self, key: str, *, restorably: bool) -> None:
        async with self._disk:
            if row := self.get(key):
                dispose = self.store.move_to_trash if restorably else self.store.discard
                await asyncio.to_thread(dispose, row)
                del self._rows[row.id], self._ids[row.session]
                self._push(row.id)

    async def restore(self, row: Row) -> Row:
        async with self._disk:
            if present := self.get(row.session):
                await asyncio.to_thread(self.store.retire_from_trash, row)
                return present
            if row.id in self._rows:
                row = replace(row, id=short_hash(row.session)[:8])
            await asyncio.to_thread(self.store.take_from_trash, row)
            return self.add(row)

    async def saved(self) -> None:
        """Until every change so far is on disk, or has found no room there."""
        self._try_again()
        if self._saving:
            self._is_awaited.set()
            await asyncio.shield(self._saving)

    async def insist_on_saving(self, key: str) -> None:
        """For a promise that only the row would keep."""
        await self.saved()
        if failure := self._failed.get(self._ids.get(key, key)):
            raise RoostError(f"Cannot save the session's row. {in_words(failure[1])}.")

    def _put(self, row: Row) -> None:
        self._rows[row.id], self._ids[row.session] = row, row.id

    def _push(self, *ids: str) -> None:
        unsent, self._unsent = {*self._unsent, *ids}, set()
        if self._batch:
            self._batch.cancel()
            self._batch = None
        for id in unsent:
            self.on_change(id, self._rows.get(id))
        if self.watchers:
            rows = tuple(self._rows[id] for id in unsent if id in self._rows)
            event = raw(RosterChanged(rows, tuple(id for id in unsent if id not in self._rows)))
            for watcher in self.watchers:
                watcher(event)

    def _save_soon(self, id: str, flags: Flags | None = None) -> None:
        self._unsaved[id] = flags or self._unsaved.get(id)
        self._saving = self._saving or asyncio.create_task(self._save())

    async def _save(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_GATHER_SECONDS):
                await self._is_awaited.wait()
        while self._unsaved:
            async with self._disk:
                flags = self._unsaved.pop(id := next(iter(self._unsaved)))
                flags = flags or self._failed.get(id, (None,))[0]
                try:
                    if row := self._rows.get(id):
                        await asyncio.to_thread(self.store.save, row, flags)
                    self._failed.pop(id, None)
                except OSError as error:
                    if id not in self._failed:
                        logging.error("Cannot save row %s: %s", id, error)
                    self._failed[id] = flags, error
        self._saving = None
        self._is_awaited.clear()
        if self._failed:
            self._retry = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._try_again)

    def _try_again(self) -> None:
        if self._retry:
            self._retry.cancel()
        for id in self._failed:
            self._save_soon(id)
