"""Conversations on disk, and how they are found again."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from roost.app.config.launch import Launch
from roost.app.protocol.records import Record
from roost.app.protocol.requests import Request

Reach = Literal["folder", "repository", "everywhere"]
"""One directory, every worktree of its repository, or every project."""
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Copied(Record, tag="session.copied"):
    """What comes before this was copied from another session, which paid for it."""

    source: str


class Moved(Record, tag="session.moved"):
    """The user moved the session to another project directory."""

    directory: str


class Cleared(Record, tag="session.cleared"):
    """`/clear` started this conversation in place of the one whose log is `previous`."""

    previous: str


class BranchSeen(Record, tag="session.branch"):
    """The git branch that is checked out, if that has changed since the last request."""

    branch: str


class Stored(Struct, omit_defaults=True):
    """What a list of conversations shows of one."""

    id: str
    log: str
    updated: float = 0
    size: int = 0
    directory: str = ""
    first_prompt: str = ""
    name: str = ""
    """The user's name for it, or else its generated title."""
    branch: str = ""
    original: str = ""
    """The session that this one, or the one it copies, was copied from."""
    pulls: tuple[str, ...] = ()
    """The URLs of its pull requests."""
    is_interactive: bool = True
    is_background: bool = False
    has_snapshots: bool = False

    @property
    def title(self) -> str:
        return self.name or " ".join(self.first_prompt.split())


def session_id_in(text: str) -> str | None:
    return text.lower() if _UUID.fullmatch(text.lower()) else None


def named(name: str, sessions: Iterable[Stored]) -> list[Stored]:
    return [stored for stored in sessions if stored.name == name.strip()]


class ListStored(Request[list[Stored]], tag="stored.list"):
    """Conversations that have a prompt, newest first. Only print mode sees those of print mode."""

    launch: Launch
    reach: Reach = "folder"
    limit: int | None = None


class PreviewStored(Request[list[tuple[str, str]]], tag="stored.preview"):
    """The last things said in a conversation, each with who said it. It wakes nothing."""

    log: str


class RenameStored(Request[str], tag="stored.rename"):
    """Gives the name that it got, which differs if a live session has this one."""

    log: str
    name: str


class Branch(Request[str], tag="stored.branch"):
    """Copy a loaded session, and give the copy's log."""

    session: str
    name: str = ""
    aside: tuple[str, str] | None = None
    """A question and its answer, for the copy to go on from."""
    before_rewind: bool = False
    """Copy it as it was before its last rewind."""


class Clear(Request[str], tag="stored.clear"):
    """Start an empty conversation that is set up as a loaded one is, and give its log."""

    session: str
    old_name: str = ""


class Move(Request[str], tag="stored.move"):
    """Unload an idle session and store it under another directory. Gives its new log."""

    session: str
    launch: Launch


class ListProjects(Request[list[str]], tag="stored.projects"):
    """The directories that anything is stored about."""

    launch: Launch


class Purge(Request[list[str]], tag="stored.purge"):
    """Describe what is stored about a project, or about all. A live session there refuses it."""

    launch: Launch
    project: str | None
    erasing: tuple[str, ...] = ()
    """Those of the descriptions last given that are to be erased."""
