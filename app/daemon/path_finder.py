"""The answers to `@` completion, from a list of files that is kept between keys."""

import asyncio
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from subprocess import DEVNULL, PIPE

import msgspec

from roost.app.config.launch import Launch
from roost.app.config.processes import kill_group
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.config.trust import Trust
from roost.app.repo.git import GitError, git_bytes
from roost.app.repo.path_index import PathIndex

_MOST_ITEMS = 15
_MOST_WALKED = 200_000
_LARGE_LISTING_BYTES = 1_000_000
_COMMAND_SECONDS = 5
_FRESH_SECONDS = 5
_KEPT_SECONDS = 600
# A small folder is listed again in this time, so a file that has just been made is there.
_PATIENCE_SECONDS = 0.025


class Finder:
    def __init__(self, launch: Launch) -> None:
        self._launch, self._root = launch, Path(launch.directory)
        self._files = SettingsFiles(launch)
        self._index = PathIndex(b"")
        self._is_indexed = asyncio.Event()
        self._listing: asyncio.Task[None] | None = None
        self._search: asyncio.Task[list[str]] | None = None
        self._stale_at = 0.0
        self._digest: int | None = None

    async def find(self, query: str) -> list[str]:
        settings = self._files.current()
        if command := _custom_command(self._launch, settings):
            return await self._ask(command, query, settings)
        is_due = time.monotonic() > self._stale_at
        if is_due:
            self._stale_at = float("inf")
            self._listing = asyncio.create_task(self._list(settings))
        if not query:
            return await self._top_level(settings)
        # Nobody waits for the answer to an earlier key.
        if self._search:
            self._search.cancel()
        search = self._search = asyncio.create_task(self._look_up(query, is_due))
        await asyncio.wait([search])
        return [] if search.cancelled() else search.result()

    async def _look_up(self, query: str, is_relisting: bool) -> list[str]:
        listing = self._listing
        assert listing
        if is_relisting:
            await asyncio.wait([listing], timeout=_PATIENCE_SECONDS)
        await self._is_indexed.wait()
        index = self._index
        if found := await index.find(query, _MOST_ITEMS):
            return found
        await asyncio.wait([listing])
        return [] if index is self._index else await self._index.find(query, _MOST_ITEMS)

    async def _git(self, settings: Settings, *arguments: str, stdin: bytes | None = None) -> bytes:
        if settings.trust is Trust.NONE or not settings.values.respect_gitignore:
            raise GitError("Git is not to be asked.")
        return await git_bytes(self._root, settings.env, arguments, stdin=stdin, timeout=30)

    async def _list(self, settings: Settings) -> None:
        try:
            try:
                if not self._is_indexed.is_set():
                    await self._start_with_tracked(settings)
                files = await self._git(settings, "ls-files", "-zco", "--exclude-standard")
            except GitError:
                walked = islice(_walk(os.fsencode(self._root)), _MOST_WALKED)
                files = await asyncio.to_thread(b"".join, (path + b"\0" for path in walked))
            await self._take(files)
        finally:
            self._is_indexed.set()
            self._stale_at = time.monotonic() + _FRESH_SECONDS

    async def _start_with_tracked(self, settings: Settings) -> None:
        """In a large repository, finding the untracked files takes nine tenths of git's time."""
        if len(files := await self._git(settings, "ls-files", "-z")) > _LARGE_LISTING_BYTES:
            await self._take(files)

    async def _take(self, files: bytes) -> None:
        if (digest := hash(files)) != self._digest:
            self._index, self._digest = await asyncio.to_thread(PathIndex, files), digest
        self._is_indexed.set()

    async def _top_level(self, settings: Settings) -> list[str]:
        """A bare `@` does not wait for the whole list."""
        names = await asyncio.to_thread(_visible_entries, os.fsencode(self._root))
        with suppress(GitError):
            asking = ("check-ignore", "-z", "--stdin", "--no-index")
            names -= {*(await self._git(settings, *asking, stdin=b"\0".join(names))).split(b"\0")}
        return [name.decode(errors="replace") for name in sorted(names, key=bytes.lower)[:100]]

    async def _ask(self, command: str, query: str, settings: Settings) -> list[str]:
        child = await asyncio.create_subprocess_shell(
            command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            cwd=self._root,
            env={**settings.env, "CLAUDE_PROJECT_DIR": str(self._root)},
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        child.stdin.write(json.dumps({"query": query}).encode())
        child.stdin.close()
        paths: list[str] = []
        with suppress(TimeoutError, ValueError):
            async with asyncio.timeout(_COMMAND_SECONDS):
                while len(paths) < _MOST_ITEMS and (line := await child.stdout.readline()):
                    paths += filter(None, [line.decode(errors="replace").strip()])
        kill_group(child.pid)
        await child.communicate()
        return paths


_finders: dict[bytes, tuple[Finder, asyncio.TimerHandle]] = {}


def finder_for(launch: Launch) -> Finder:
    """It is dropped, with its list, once it has gone unused for a while."""
    key = msgspec.json.encode(launch)
    finder, expiry = _finders.get(key) or (Finder(launch), None)
    if expiry:
        expiry.cancel()
    _finders[key] = finder, asyncio.get_running_loop().call_later(_KEPT_SECONDS, _finders.pop, key)
    return finder


def _custom_command(launch: Launch, settings: Settings) -> str:
    """What restricts hooks restricts this too."""
    values = settings.values
    is_managed = any(e.is_managed for e in settings.entries if e.key.startswith("fileSuggestion"))
    is_locked = launch.is_safe_mode or values.restricts_hooks
    may_run = settings.trust is not Trust.NONE and (is_managed or not is_locked)
    return values.file_suggestion.command if may_run else ""


def _visible_entries(folder: bytes) -> set[bytes]:
    entries = (entry for entry in os.scandir(folder) if not entry.name.startswith(b"."))
    return {entry.name + (b"/" if entry.is_dir() else b"") for entry in entries}


def _walk(root: bytes) -> Iterator[bytes]:
    """Level by level, so that a limit costs the deepest files."""
    folders = [b""]
    for folder in folders:
        with suppress(OSError):
            for entry in os.scandir(os.path.join(root, folder)):
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + entry.name
                elif entry.name != b".git":
                    folders.append(folder + entry.name + b"/")
