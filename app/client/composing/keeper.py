"""Unsent text is on disk after every key, so it outlives even a screen that is killed."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from roost.app.client.composing.attachments import Written
from roost.app.config.files import make_private_folder, try_lock, unlock
from roost.app.config.launch import Launch
from roost.app.config.paths import short_hash

# Writing this many characters would slow a key down, so it is done a moment later.
_LARGE = 100_000
_LARGE_SECONDS = 0.25


class Keeper:
    """One composer's file. It is locked while in use, so an unlocked one has been left behind."""

    def __init__(self, launch: Launch, name: str) -> None:
        self._folder = launch.paths.drafts / short_hash(launch.directory)
        self._path = self._folder / f"{name}.{os.urandom(4).hex()}.json"
        self._file: int | None = None
        self._texts: list[Written] = []
        self._due: asyncio.TimerHandle | None = None

    def keep(self, texts: list[Written]) -> None:
        self._texts = texts
        if sum(len(text.prompt) for text in texts) < _LARGE:
            self._save()
        elif not self._due:
            self._due = asyncio.get_running_loop().call_later(_LARGE_SECONDS, self._save)

    def _save(self) -> None:
        if self._due:
            self._due.cancel()
        self._due = None
        # A full disk must not stop the typing.
        with suppress(OSError):
            self._write(self._texts)

    def _write(self, texts: list[Written]) -> None:
        if not texts:
            if self._file is not None:
                self._path.unlink(missing_ok=True)
            self.close()
            return
        if self._file is None:
            make_private_folder(self._folder)
            self._file = try_lock(self._path)
        if self._file is not None:
            # In place, which keeps the lock. Only the first line is ever read.
            size = os.pwrite(self._file, msgspec.json.encode(texts) + b"\n", 0)
            os.ftruncate(self._file, size)

    def take_left_behind(self, pattern: str) -> list[Written]:
        """The texts of closed composers whose names match. The caller must `keep` them."""
        texts = []
        for path in self._folder.glob(f"{pattern}.*.json"):
            with suppress(OSError, msgspec.DecodeError):
                texts += _take(path)
        return texts

    def close(self) -> None:
        if self._due:
            self._save()
        if self._file is not None:
            unlock(self._file)
            self._file = None


def _take(path: Path) -> list[Written]:
    if (descriptor := try_lock(path, flags=0)) is None:
        return []
    with open(descriptor, "rb") as file:
        texts = msgspec.json.decode(file.readline(), type=list[Written])
        path.unlink()
    return texts
