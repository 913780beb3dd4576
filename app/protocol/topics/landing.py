"""A session's changes: reading them, their conflicts with others, and landing them."""

from typing import Literal

from msgspec import Struct

from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import Hunk
from roost.app.protocol.records import Record
from roost.app.protocol.requests import Request

LEFT_OUT = "Left out, as a repository or over 10 MiB"
FileKind = Literal["added", "changed", "deleted", "renamed"]


class FileDiff(Struct, frozen=True, omit_defaults=True, rename="camel"):
    path: str
    kind: FileKind
    old_path: str | None = None
    hunks: tuple[Hunk, ...] = ()
    note: str = ""
    """What the hunks do not show: that it is binary or a submodule, or has a new mode."""

    @property
    def name(self) -> str:
        return f"{self.old_path} → {self.path}" if self.old_path else self.path

    def count(self, sign: str) -> int:
        return sum(line[0] == sign for hunk in self.hunks for line in hunk.lines)


class Changes(Struct, frozen=True, rename="camel"):
    base: str
    """The commit that they are measured from."""
    snapshot: str
    files: list[FileDiff]
    left_out: tuple[str, ...]
    """Untracked files over 10 MiB, and nested repositories."""


class ReadChanges(Request[Changes], tag="changes.read"):
    """All that a row has done since its base, committed or not."""

    row: str
    launch: Launch


class ReadPatch(Request[tuple[bytes, tuple[str, ...]]], tag="changes.patch"):
    """The same as a patch that `git apply` takes, and what is left out of it."""

    row: str
    launch: Launch


class ConflictsTold(Record, tag="conflicts.told"):
    """All the conflicts that the model now knows of, as a row id or branch, and a file."""

    undone_by_rewind = True

    known: list[tuple[str, str]]


class Landed(Struct, frozen=True):
    has_succeeded: bool
    message: str


class Land(Request[Landed], tag="landing.land"):
    """Put a row's work on its base branch, once its turn and earlier landings are over."""

    row: str
    launch: Launch


class UndoLanding(Request[str], tag="landing.undo"):
    """Undo a row's landing, or else the latest in the launch's repository."""

    launch: Launch
    row: str = ""
