"""Finding stored sessions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from uuid import uuid4

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.events import decode_event
from roost.app.protocol.records import Prompted, SessionStarted
from roost.app.protocol.requests import StoredSession, Target

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def find_log(launch: Launch, target: Target) -> tuple[Path, bool]:
    """The target's log, and whether it is still to be created."""
    own_folder = launch.paths.sessions_of(Path(launch.directory)).resolve()
    if target.latest:
        for session in stored_sessions(launch):
            return own_folder / f"{session.id}.jsonl", False
        raise RoostError(f"No conversation to continue in {launch.directory}.")
    if name := target.resume:
        path = Path(launch.directory, name)
        # A session that never got a prompt is not stored, so a reconnecting client starts it anew.
        if target.reconnect or (name.endswith(".jsonl") and path.is_file()):
            return path.resolve(), not path.exists()
        if not (found := _logs_with_id(launch, name.lower())):
            raise RoostError(f"No conversation found with session ID: {name}")
        if len(found) > 1:
            raise RoostError(f"Session {name} is stored in several projects. Give one log's path.")
        return found[0].resolve(), False
    session_id = (target.new_id or str(uuid4())).lower()
    if not _UUID.fullmatch(session_id):
        raise RoostError(f"--session-id takes a UUID, not {session_id!r}.")
    if target.new_id and _logs_with_id(launch, session_id):
        raise RoostError(f"Session {session_id} already exists. Resume it with -r.")
    return own_folder / f"{session_id}.jsonl", True


def stored_sessions(launch: Launch) -> Iterator[StoredSession]:
    """This directory's conversations, newest first. Only print mode sees those of print mode."""
    logs = []
    for path in launch.paths.sessions_of(Path(launch.directory)).glob("*.jsonl"):
        with suppress(FileNotFoundError):
            logs.append((path.stat().st_mtime, path))
    for updated, path in sorted(logs, reverse=True):
        if (prompt := _first_prompt(path, launch)) is not None:
            yield StoredSession(path.stem, prompt[:200], updated)


def _first_prompt(path: Path, launch: Launch) -> str | None:
    """None if the session is empty or is not for this launch."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        for data in islice(file, 1000):
            try:
                record = decode_event(data)
            except ValueError:
                # Passing over it would silently open an older conversation in its place.
                return "(a damaged log)"
            if isinstance(record, Prompted):
                return record.text
            if isinstance(record, SessionStarted) and (
                record.directory != launch.directory
                or (launch.interactive and not record.interactive)
            ):
                return None
    return None


def _logs_with_id(launch: Launch, session_id: str) -> list[Path]:
    if not _UUID.fullmatch(session_id):
        return []
    own = launch.paths.sessions_of(Path(launch.directory)) / f"{session_id}.jsonl"
    return [own] if own.exists() else list(launch.paths.projects.glob(f"*/{own.name}"))
