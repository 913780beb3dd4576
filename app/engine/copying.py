"""Copying a session under a new id, or moving it to another project."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

import msgspec

from roost.app.config.files import make_private_folder
from roost.app.engine.branch import read_branch
from roost.app.engine.features.subagents.ledger import Ledger
from roost.app.engine.log import Log, line_start
from roost.app.engine.state import State
from roost.app.protocol.records import (
    CallEnded,
    Configured,
    Granted,
    Record,
    SessionReopened,
    SessionStarted,
    TurnEnded,
)
from roost.app.protocol.topics.conversation import Tuned
from roost.app.protocol.topics.extensions import AgentChosen, AgentEnded
from roost.app.protocol.topics.stored import Copied, Moved
from roost.app.protocol.topics.worktrees import IsolationDeferred, WorktreeEntered, WorktreeLeft

_SET_UP = (
    SessionStarted,
    SessionReopened,
    Moved,
    WorktreeEntered,
    WorktreeLeft,
    IsolationDeferred,
    Configured,
    Tuned,
    Granted,
    AgentChosen,
)


def copy_log(
    source: Path,
    *,
    to: Path | None = None,
    moved_to: str | None = None,
    leaving_out: tuple[type[Record], ...] = (),
    before_last: type[Record] | None = None,
    ending: Iterable[Record] = (),
) -> Path:
    """Copy a log, which may be in use, and append `ending`. The copy is idle. Blocks."""
    copy = to or source.with_name(f"{uuid4()}.jsonl")
    # Nobody can list or open the copy until it is whole.
    draft = make_private_folder(copy.parent) / f"{copy.stem}.copying"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            lines = _lines(source, copy.stem, tuple(map(line_start, leaving_out)))
            file.writelines(_before_last(before_last, lines) if before_last else lines)
        with closing(Log(draft, create=False)) as log:
            state, ledger = State(), Ledger()
            for record in log.load():
                state.apply(record)
                ledger.apply(record)
            if moved_to and state.started and state.started.directory != moved_to:
                ending = (Moved(moved_to), *ending)
            for record in (*_stopping(state, ledger), Copied(source.stem), *ending):
                log.append(record)
        _copy_folders(source.with_suffix(""), copy.with_suffix(""))
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
    return copy


def start_like(source: Path, ending: Iterable[Record]) -> Path:
    """A new log with the source's place, model and grants, and none of its conversation. Blocks."""
    fresh = source.with_name(f"{uuid4()}.jsonl")
    set_up = [record for record in read_branch(source).records() if isinstance(record, _SET_UP)]
    with closing(Log(fresh, create=True)) as log:
        for record in (*set_up, *ending):
            if isinstance(record, SessionStarted):
                record.session = fresh.stem
            log.append(record)
    return fresh


def move_log(source: Path, target: Path, directory: str) -> None:
    """Move a session that is not loaded, to work in `directory` from now on. Blocks."""
    make_private_folder(target.parent)
    with closing(Log(source, create=False)) as log:
        log.load()
        log.append(Moved(directory))
        with suppress(FileNotFoundError):
            source.with_suffix("").rename(target.with_suffix(""))
        source.rename(target)


def _lines(source: Path, new_id: str, left_out: tuple[bytes, ...]) -> Iterator[bytes]:
    with source.open("rb") as file:
        for line in file:
            # The writer may be in the middle of the last one.
            if not line.endswith(b"\n") or line.startswith(left_out):
                continue
            if line.startswith(line_start(SessionStarted)):
                line = msgspec.json.encode(msgspec.json.decode(line) | {"session": new_id}) + b"\n"
            yield line


def _before_last(kind: type[Record], lines: Iterable[bytes]) -> Iterator[bytes]:
    start, stretch = line_start(kind), list[bytes]()
    for line in lines:
        if line.startswith(start):
            yield from stretch
            stretch.clear()
        stretch.append(line)


def _stopping(state: State, ledger: Ledger) -> Iterator[Record]:
    """The original carries on with a turn in progress, so the copy must not."""
    for agent in (agent for agent, run in ledger.runs.items() if not run.ended):
        yield AgentEnded(agent, "stopped", "It reports to the session that this was copied from.")
    for call in state.calls:
        text = "This conversation was copied before the call ended. The original has its result."
        yield CallEnded(call, "interrupted", text, "left to the original")
    if state.turn_began:
        yield TurnEnded("interrupted", "Copied during this turn, which goes on in the original.")


def _copy_folders(source: Path, target: Path) -> None:
    # A forked subagent's copy lies inside the source, and needs only what its context names.
    is_inside = target.is_relative_to(source)
    for name in ("blobs",) if is_inside else ("blobs", "checkpoints", "subagents"):
        if (source / name).is_dir():
            # Only logs ever change, so the copy can share the rest.
            how = shutil.copy2 if name == "subagents" else _share
            shutil.copytree(source / name, make_private_folder(target) / name, copy_function=how)


def _share(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
