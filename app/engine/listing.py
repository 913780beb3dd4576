"""Listing stored conversations. Each part of a log is read once, and then remembered."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from roost.app.config.files import make_private_folder, replace_file
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.project import checkouts_of
from roost.app.engine.branch import read_branch
from roost.app.engine.log import line_start
from roost.app.protocol.events import decode_event
from roost.app.protocol.records import (
    Event,
    Prompted,
    Record,
    Replied,
    SessionReopened,
    SessionStarted,
)
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.checkpoints import TreeKept
from roost.app.protocol.topics.schedules import LOOP_COMMAND
from roost.app.protocol.topics.session_facts import Backgrounded, Named, PullLinked
from roost.app.protocol.topics.stored import BranchSeen, Copied, Moved, Reach, Stored

_TELLING: tuple[type[Record], ...] = (
    Named,
    Backgrounded,
    PullLinked,
    BranchSeen,
    Copied,
    Moved,
    SessionReopened,
    TreeKept,
)
_TELLING_STARTS = tuple(map(line_start, _TELLING))
_PROMPT_CHARACTERS = 200
_PREVIEWED, _PREVIEW_CHARACTERS = 4, 220


class _Known(Struct, array_like=True):
    stored: Stored
    inode: int
    read_to: int = 0


_cache = msgspec.json.Decoder(dict[str, _Known])


def stored_sessions(launch: Launch, reach: Reach, limit: int | None = None) -> list[Stored]:
    """Newest first. Only print mode sees the conversations of print mode and `/loop`. Blocks."""
    paths, directory = launch.paths, Path(launch.directory)
    roots = checkouts_of(directory) if reach == "repository" else []
    # A folder's name does not tell `a/b` from `a-b`, so each log's own word decides.
    own, related = paths.sessions_of(directory), [paths.sessions_of(root).name for root in roots]
    inside = tuple(f"{root}/" for root in roots)

    def is_wanted(stored: Stored) -> bool:
        is_in_reach = (
            reach == "everywhere"
            or stored.directory in ("", launch.directory)
            or f"{stored.directory}/".startswith(inside)
        )
        is_attended = stored.is_interactive and not LOOP_COMMAND.match(stored.first_prompt)
        is_mine = is_attended or not launch.interactive
        return is_in_reach and is_mine and bool(stored.first_prompt)

    folders = {own}
    if reach != "folder":
        prefixes = ("",) if reach == "everywhere" else tuple(related)
        folders.update(f for f in paths.projects.glob("*/") if f.name.startswith(prefixes))
    found: list[Stored] = []
    for folder in folders:
        with _Folder(paths, folder) as logs:
            found += islice(filter(is_wanted, logs.newest_first()), limit)
    return sorted(found, key=lambda stored: stored.updated, reverse=True)[:limit]


def every_log(paths: Paths) -> list[Stored]:
    """In every project, with a prompt or without. Blocks."""
    found: list[Stored] = []
    for folder in paths.projects.glob("*/"):
        with _Folder(paths, folder) as logs:
            found += logs.newest_first()
    return found


def index_of(paths: Paths, folder: Path) -> Path:
    """Where what is known of a project folder's logs is cached."""
    return paths.cache / "conversations" / f"{folder.name}.json"


def last_words(log: Path) -> list[tuple[str, str]]:
    """The last things that the user and the agent said."""

    def newest_first() -> Iterable[tuple[str, str]]:
        for record in read_branch(log).records(newest_first=True):
            if isinstance(record, Prompted):
                yield "You", record.text
            elif isinstance(record, Replied):
                yield from (
                    ("Agent", b["text"]) for b in record.content[::-1] if b["type"] == "text"
                )

    said = list(islice(newest_first(), _PREVIEWED))[::-1]
    return [(who, " ".join(excerpt(text, _PREVIEW_CHARACTERS).split())) for who, text in said]


class _Folder:
    def __init__(self, paths: Paths, folder: Path) -> None:
        self._folder = folder
        self._index = index_of(paths, folder)
        self._known: dict[str, _Known] = {}
        self._has_changed = False

    def __enter__(self) -> "_Folder":
        with suppress(OSError, ValueError):
            self._known = _cache.decode(self._index.read_bytes())
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_changed:
            with suppress(OSError):
                make_private_folder(self._index.parent)
                replace_file(self._index, msgspec.json.encode(self._known))

    def newest_first(self) -> Iterable[Stored]:
        logs: dict[str, os.stat_result] = {}
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            for entry in entries:
                if entry.name.endswith(".jsonl"):
                    with suppress(FileNotFoundError):
                        logs[entry.path] = entry.stat()
        for gone in self._known.keys() - logs:
            del self._known[gone]
            self._has_changed = True
        for path in sorted(logs, key=lambda path: logs[path].st_mtime, reverse=True):
            with suppress(OSError):
                yield self._catch_up(path, logs[path])

    def _catch_up(self, path: str, status: os.stat_result) -> Stored:
        known = self._known.get(path)
        if known and (known.stored.updated, known.stored.size) == (status.st_mtime, status.st_size):
            return known.stored
        # Roost only appends. Any other change was made by hand.
        if not known or known.inode != status.st_ino or known.stored.size >= status.st_size:
            known = _Known(Stored(Path(path).stem, path), status.st_ino)
        _read_on(known)
        known.stored.updated, known.stored.size = status.st_mtime, status.st_size
        self._known[path], self._has_changed = known, True
        return known.stored


def _read_on(known: _Known) -> None:
    stored = known.stored
    with open(stored.log, "rb") as file:
        file.seek(known.read_to)
        for line in file:
            known.read_to += len(line) * line.endswith(b"\n")
            if not stored.first_prompt or line.startswith(_TELLING_STARTS):
                try:
                    _apply(stored, decode_event(line))
                except ValueError:
                    # Passing over it would silently open an older conversation in its place.
                    stored.first_prompt = stored.first_prompt or "(a damaged log)"


def _apply(stored: Stored, record: Event | None) -> None:
    match record:
        case SessionStarted():
            stored.directory, stored.is_interactive = record.directory, record.interactive
        case SessionReopened():
            stored.is_interactive |= record.interactive
        case Moved():
            stored.directory = record.directory
        case Prompted():
            stored.first_prompt = record.text.strip()[:_PROMPT_CHARACTERS] or "(an attachment)"
        case Named():
            stored.name = record.name
        case Backgrounded():
            stored.is_background = True
        case PullLinked() if record.url not in stored.pulls:
            stored.pulls += (record.url,)
        case TreeKept():
            stored.has_snapshots = True
        case BranchSeen():
            stored.branch = record.branch
        case Copied():
            stored.original = stored.original or record.source
