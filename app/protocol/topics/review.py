"""Reviewing a row's changes: what is new, comments, reverting a hunk, and the check."""

from msgspec import Struct

from roost.app.config.launch import Launch
from roost.app.protocol.requests import Request
from roost.app.protocol.topics.landing import FileDiff


class Look(Struct, frozen=True):
    """A row's files at one moment."""

    base: str
    """The commit that its work stood on."""
    tree: str


class Check(Struct, frozen=True):
    command: str
    tree: str
    """The files that it ran on."""
    time: float
    failure: str = ""
    """How it ended and the end of its output, unless it passed."""


class Comment(Struct, frozen=True):
    path: str
    number: int
    """Of the line, or 0 for the whole file. A removed line has its old number."""
    line: str
    """With its sign, as in a hunk."""
    text: str


class Sheet(Struct, frozen=True):
    """A diff to review."""

    look: Look
    start: str
    """The tree or commit that the diff starts from."""
    files: list[FileDiff]
    fresh: tuple[str, ...] | None
    """The files that have changed since the earlier look. None without one."""
    left_out: tuple[str, ...]


class ReadSheet(Request[Sheet], tag="review.read"):
    row: str
    launch: Launch
    since: Look | None = None
    only_new: bool = False


class MarkSeen(Request[None], tag="review.seen"):
    row: str
    look: Look


class KeepComments(Request[None], tag="review.comments"):
    """They stay with the row until they are sent, so closing the terminal loses none."""

    row: str
    add: tuple[Comment, ...] = ()
    remove: tuple[Comment, ...] = ()


class RevertHunk(Request[None], tag="review.revert"):
    """Take back one hunk of a sheet, or a whole file that has none."""

    row: str
    launch: Launch
    start: str
    tree: str
    path: str
    file: int
    hunk: int


class UndoRevert(Request[str], tag="review.unrevert"):
    """Put back the latest revert, and give its file's name."""

    row: str
    launch: Launch


class RunCheck(Request[Check], tag="review.check"):
    """Run `land.check` on a row's files, where they are."""

    row: str
    launch: Launch
