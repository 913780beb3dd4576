"""Rows on disk: `jobs/<id>/state.json`, and the trash that a deleted one moves to. All block."""

import logging
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from glob import glob
from pathlib import Path

import msgspec
from msgspec.structs import replace

from roost.app.config.files import BrokenFile, editing_object, make_private_folder, stamp
from roost.app.config.launch import Flags
from roost.app.config.paths import Paths
from roost.app.fleet.stored_flags import for_disk, from_disk
from roost.app.protocol.topics.fleet import Row

_STATE = "state.json"


class _Extras(msgspec.Struct):
    flags: Flags = Flags()


class RowStore:
    def __init__(self, paths: Paths) -> None:
        self._jobs = paths.jobs
        self._trash = paths.trash

    def folder(self, row: Row) -> Path:
        return self._jobs / row.id

    def saved_at(self, row: Row) -> int:
        """In nanoseconds."""
        return (stamp(self.folder(row) / _STATE) or (0,))[0]

    def load(self) -> list[Row]:
        return _read(f"{self._jobs}/{id}/{_STATE}" for id in glob("*", root_dir=self._jobs))

    def deleted(self) -> list[Row]:
        """Newest first."""
        files = self._trash.glob(f"*/job/{_STATE}")
        return _read(sorted(files, key=lambda file: file.stat().st_mtime_ns, reverse=True))

    def save(self, row: Row, flags: Flags | None = None) -> None:
        """Fields that only a later version knows are kept."""
        file = self.folder(row) / _STATE
        lasting = replace(
            row, is_loaded=False, client_pid=None, question=None, sleep=None, is_checking=False
        )
        try:
            with editing_object(file) as stored:
                for name in Row.__struct_fields__:
                    stored.pop(name, None)
                stored |= msgspec.to_builtins(lasting)
                if flags:
                    stored["flags"] = msgspec.to_builtins(for_disk(flags))
        except BrokenFile:
            file.replace(file.with_suffix(".damaged"))
            self.save(row, flags)

    def flags(self, row: Row) -> Flags:
        """Waking without them could drop a restriction, so a failure here is not passed over."""
        file = self.folder(row) / _STATE
        try:
            return from_disk(msgspec.json.decode(file.read_bytes(), type=_Extras).flags)
        except (OSError, ValueError) as error:
            raise BrokenFile(file, str(error)) from None

    def discard(self, row: Row) -> None:
        shutil.rmtree(self.folder(row), ignore_errors=True)

    def move_to_trash(self, row: Row) -> None:
        self.save(row)
        self.retire_from_trash(row)
        self.folder(row).replace(make_private_folder(self._trash / row.session) / "job")

    def retire_from_trash(self, row: Row) -> None:
        """Its files stay, but it is no longer offered: the session has had a newer row."""
        if (folder := self._trash / row.session / "job").exists():
            folder.replace(folder.with_name(f"job-{time.time_ns()}"))

    def take_from_trash(self, row: Row) -> None:
        make_private_folder(self._jobs)
        (self._trash / row.session / "job").replace(self.folder(row))


def _read(files: Iterable[Path | str]) -> list[Row]:
    rows = []
    for file in files:
        try:
            with suppress(FileNotFoundError), open(file, "rb", buffering=0) as stored:
                rows.append(msgspec.json.decode(stored.read(), type=Row))
        except (OSError, ValueError) as error:
            logging.warning("Skipping %s: %s", file, error)
    return rows
