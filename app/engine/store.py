"""Finding the log that a command line or a client means."""

import re
from pathlib import Path
from uuid import uuid4

from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.project import checkouts_of
from roost.app.engine.copying import copy_log
from roost.app.engine.listing import stored_sessions
from roost.app.protocol.requests import Target
from roost.app.protocol.topics.session_facts import Backgrounded, Named
from roost.app.protocol.topics.stored import named, session_id_in
from roost.app.protocol.topics.worktrees import IsolationDeferred, WorktreeEntered, WorktreeLeft

GUEST_SUFFIX = ".guest"
"""Of a link to the log of another folder's session, which added this one."""
_NOT_FORKED = (WorktreeEntered, WorktreeLeft, IsolationDeferred, Backgrounded, Named)


def find_log(launch: Launch, target: Target) -> tuple[Path, bool]:
    """The target's log, and whether it is still to be created. A fork is made here. Blocks."""
    if target.reconnect and target.resume:
        # A session that never got a prompt is not stored, so a reconnecting client starts it anew.
        path = Path(launch.directory, target.resume)
        return path.resolve(), not path.exists()
    if not (target.latest or target.resume):
        return _new_log(launch, target.new_id), True
    stored = _by_reference(launch, target.resume) if target.resume else _latest(launch)
    if target.fork or saves_nothing(launch):
        to = _new_log(launch, target.new_id)
        return copy_log(stored, to=to, moved_to=launch.directory, leaving_out=_NOT_FORKED), False
    return stored.resolve(), False


def saves_nothing(launch: Launch) -> bool:
    return launch.flags.no_session_persistence or switch(
        launch.env, "CLAUDE_CODE_SKIP_PROMPT_HISTORY"
    )


def _new_log(launch: Launch, given: str | None) -> Path:
    if not (session_id := session_id_in(given or str(uuid4()))):
        raise RoostError(f"--session-id takes a UUID, not {given!r}.")
    if given and _logs_with_id(launch, session_id):
        raise RoostError(f"Session {session_id} already exists. Resume it with -r.")
    paths = launch.paths
    folder = paths.unsaved if saves_nothing(launch) else paths.sessions_of(Path(launch.directory))
    return folder.resolve() / f"{session_id}.jsonl"


def _latest(launch: Launch) -> Path:
    own = [Path(stored.log) for stored in stored_sessions(launch, "folder", limit=1)]
    guests = launch.paths.sessions_of(Path(launch.directory)).glob(f"*{GUEST_SUFFIX}")
    if not (logs := [*own, *(link.resolve() for link in guests if link.exists())]):
        raise RoostError(f"No conversation to continue in {launch.directory}.")
    return max(logs, key=lambda log: log.stat().st_mtime)


def _by_reference(launch: Launch, reference: str) -> Path:
    """A log's path, a session's id or name, or the short id of a row."""
    path = launch.paths.expand(reference, Path(launch.directory))
    if reference.endswith(".jsonl") and path.is_file():
        return path
    if session_id := session_id_in(reference):
        found = _logs_with_id(launch, session_id)
    else:
        found = [Path(s.log) for s in named(reference, stored_sessions(launch, "repository"))]
        if not found and re.fullmatch(r"[0-9a-f]{8}", reference):
            found = _logs_with_id(launch, f"{reference}-*")
    if not found:
        raise RoostError(f"No conversation found with session ID: {reference}")
    if len(found) > 1:
        logs = "".join(f"\n  {log}" for log in found[:10])
        raise RoostError(f"{len(found)} conversations match {reference!r}. Give one's path:{logs}")
    return found[0]


def _logs_with_id(launch: Launch, pattern: str) -> list[Path]:
    """The nearest: in this directory, or else its repository's worktrees, or else anywhere."""
    directory, name = Path(launch.directory), f"{pattern}.jsonl"
    for near in (directory, *checkouts_of(directory)):
        if found := list(launch.paths.sessions_of(near).glob(name)):
            return found
    return list(launch.paths.projects.glob(f"*/{name}"))
