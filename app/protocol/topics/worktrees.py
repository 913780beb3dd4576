"""Which worktree a session works in, and what became of one when it was given up."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.launch import Launch
from roost.app.config.paths import short_hash
from roost.app.protocol.records import Event, Record
from roost.app.protocol.requests import Request

Maker = Literal["git", "hook", "user"]
"""Roost through git, a WorktreeCreate hook, or anyone else."""
Purpose = Literal["asked", "background", "subagent"]
"""Asked for with `-w` or EnterWorktree, or made so that a session or subagent could edit."""


class Worktree(Struct, frozen=True, omit_defaults=True):
    path: str
    name: str
    maker: Maker
    purpose: Purpose = "asked"
    session: str = ""
    """The one that it was made for."""
    branch: str | None = None
    repository: str | None = None
    """The main checkout, or a bare repository's folder."""
    git_folder: str | None = None
    """Recorded because the `.git` file that names it is within the session's reach."""
    base: str | None = None
    """The commit that it started from."""
    base_branch: str | None = None
    """The local branch that its work is meant for."""

    @property
    def id(self) -> str:
        return short_hash(self.path)[:8]

    @property
    def is_pull_request(self) -> bool:
        return self.name.startswith("pr-") and self.name[3:].isdigit()


class WorktreeEntered(Record, tag="worktree.entered"):
    worktree: Worktree
    directory: str
    """Where the session works from now on."""
    origin: str
    """Where it would work without a worktree."""


class WorktreeLeft(Record, tag="worktree.left"):
    removed: bool = False


class WorktreeMoved(Record, tag="worktree.moved"):
    """It was restored under another path or branch, because its own had been taken."""

    former_path: str
    worktree: Worktree


class IsolationDeferred(Record, tag="worktree.deferred"):
    """Nobody watches this session, so it moves to a worktree before its first edit."""


class Binding(Struct):
    """What a log says of its session's worktrees."""

    entered: WorktreeEntered | None = None
    visited: dict[str, Worktree] = {}
    """By path: all that it has worked in and not removed, which a delete must account for."""
    is_lazy: bool = False

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Binding":
        binding = cls()
        for event in events:
            binding.apply(event)
        return binding

    @property
    def current(self) -> Worktree | None:
        return self.entered.worktree if self.entered else None

    def apply(self, event: Event) -> None:
        if isinstance(event, WorktreeEntered):
            self.entered = event
            self.visited[event.worktree.path] = event.worktree
        elif isinstance(event, WorktreeLeft):
            if event.removed and self.current:
                del self.visited[self.current.path]
            self.entered = None
        elif isinstance(event, WorktreeMoved):
            self._move(event.former_path, event.worktree)
        elif isinstance(event, IsolationDeferred):
            self.is_lazy = True

    def _move(self, former_path: str, worktree: Worktree) -> None:
        self.visited.pop(former_path, None)
        self.visited[worktree.path] = worktree
        if self.entered and self.entered.worktree.path == former_path:
            directory = worktree.path + self.entered.directory.removeprefix(former_path)
            self.entered = replace(self.entered, worktree=worktree, directory=directory)


class Disposal(Struct, frozen=True, omit_defaults=True):
    """What happened to a worktree when its session was to be deleted."""

    path: str
    outcome: Literal["removed", "left", "kept"]
    """Left: the folder stays and the session may go. Kept: the session must stay too."""
    message: str
    """For the user: the path, and the reason or what was saved."""
    override: str | None = None
    """The arguments of `roost rm` that would remove a kept one."""


class Parting(Struct, frozen=True):
    worktree: Worktree
    holds: str
    """Why to ask before removing it; empty if there is no reason to."""


class WeighWorktree(Request[Parting | None], tag="worktree.weigh"):
    """The worktree that would be left over if the user ended this session now."""

    session: str


class RemoveWorktree(Request[str], tag="worktree.remove"):
    """Save and remove the worktree of a session that has ended, and say how to get it back."""

    launch: Launch
    session: str
    worktree: Worktree


class ListSavedWorktrees(Request[dict[str, str]], tag="worktree.saved"):
    """For each session with a removed worktree, the path of the latest."""

    launch: Launch


class RestoreWorktrees(Request[list[str]], tag="worktree.restore"):
    launch: Launch
    session: str
