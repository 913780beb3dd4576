"""Conversations on disk, and how they are found again."""

from typing import Literal

from msgspec import Struct

from roost.app.config.launch import Launch
from roost.app.protocol.records import Record
from roost.app.protocol.requests import Request

Reach = Literal["folder", "repository", "everywhere"]
"""One directory, every worktree of its repository, or every project."""


class Copied(Record, tag="session.copied"):
    """What comes before this was copied from another session, which paid for it."""

    source: str


class Moved(Record, tag="session.moved"):
    """The user moved the session to another project directory."""

    directory: str


class BranchSeen(Record, tag="session.branch"):
    """The git branch that was checked out when a prompt was sent, if that has changed."""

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

    @property
    def title(self) -> str:
        return self.name or " ".join(self.first_prompt.split())


class ListStored(Request[list[Stored]], tag="stored.list"):
    """Conversations that have a prompt, newest first. Only print mode sees those of print mode."""

    launch: Launch
    reach: Reach = "folder"
    limit: int | None = None


class PreviewStored(Request[list[tuple[str, str]]], tag="stored.preview"):
    """The last things said in a conversation, each with who said it. It wakes nothing."""

    log: str


class RenameStored(Request[None], tag="stored.rename"):
    log: str
    name: str


class Branch(Request[str], tag="stored.branch"):
    """Copy a loaded session, and give the copy's log."""

    session: str
    name: str = ""
    aside: tuple[str, str] | None = None
    """A question and its answer, for the copy to go on from."""


class Move(Request[str], tag="stored.move"):
    """Unload an idle session and store it under another directory. Gives its new log."""

    session: str
    directory: str
