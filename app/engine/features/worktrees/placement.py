"""Where a session works: its own directory, or a worktree that it holds."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.project import checkout_of
from roost.app.config.trust import Trust, trust_root
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.features.tally import Tally
from roost.app.engine.features.worktrees.hooked import made_by_hook
from roost.app.engine.state import PendingCall
from roost.app.protocol.dialogs import NO, YES, Dialog, Prose
from roost.app.protocol.events import Status
from roost.app.protocol.records import Queued, TurnEnded
from roost.app.protocol.topics.worktrees import (
    Purpose,
    Worktree,
    WorktreeEntered,
    WorktreeLeft,
)
from roost.app.repo import ownership, trash
from roost.app.repo.creation import open_worktree
from roost.app.repo.ownership import Hold, UnsafeWorktree
from roost.app.repo.sweep import sweep
from roost.app.tools.base import Tool

if TYPE_CHECKING:
    from roost.app.engine.session import Session


class Placement(Feature):
    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self.binding = session.history.fold(Tally).binding
        self.moving = asyncio.Lock()
        self.has_hook_failed = False
        """Outside git, where there is then no other way to get a worktree."""
        self._hold: Hold | None = None
        self._doubt: UnsafeWorktree | None = None
        """Why the worktree in the log was not entered again, until the user has decided."""
        session.history.on_close.append(self._release)

    @property
    def origin(self) -> Path:
        """Where the session works when it has no worktree."""
        return Path(self.session.launch.directory)

    @property
    def entered(self) -> WorktreeEntered | None:
        """A subagent without a worktree of its own shares its parent's."""
        if not self.binding.entered and (parent := self.session.parent):
            return parent.world.feature(Placement).entered
        return self.binding.entered

    async def preparing(self, *, by_user: bool) -> None:
        session, wanted = self.session, self.session.launch.flags.worktree
        if worktree := self.binding.current:
            await self._return_to(worktree)
        # A worker that takes over has the same flags, which have done their work.
        is_asked = session.history.is_new or (by_user and (wanted or not self.binding.current))
        if wanted is not None and is_asked and not session.parent:
            if session.launch.interactive and session.world.settings.trust is Trust.NONE:
                raise RoostError(
                    "--worktree needs a trusted folder. Run `roost trust` there first."
                )
            self._release()
            self.enter(await self.make(wanted, "asked"))
        self._move()

    async def before_request(self) -> None:
        await self._confirm_place()

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        await self._confirm_place()
        return tool

    def describe(self, status: Status) -> Status:
        return replace(status, directory=str(self.session.world.root))

    async def closing(self) -> None:
        self._release()

    async def make(self, name: str, purpose: Purpose) -> Worktree:
        session, settings = self.session, self.session.world.settings.values
        if session.hooks.wants("WorktreeCreate"):
            return await made_by_hook(session, name, purpose)
        worktree = await open_worktree(
            session.world.root, name, purpose, session.main.id, session.launch, settings.worktree
        )
        if worktree.git_folder:
            repository = ownership.repository_of(worktree, session.launch)
            session.chores.start(sweep(repository, session.launch, settings.cleanup_period_days))
        return worktree

    def enter(self, worktree: Worktree, *, in_same_folder: bool = False) -> None:
        """With `in_same_folder`, a session that was in a subfolder carries on in its twin."""
        directory, root = Path(worktree.path), self.session.world.root
        if in_same_folder and (top := checkout_of(root)):
            twin = directory / root.relative_to(top)
            directory = twin if twin.is_dir() and twin.resolve() == twin else directory
        self._release()
        self._hold, self._doubt = Hold.on(worktree), None
        entered = WorktreeEntered(worktree, str(directory), str(self.origin))
        self.session.record(entered, even_if_unsaved=True)
        self._move()

    def leave(self, *, removed: bool = False) -> None:
        self._release()
        self._doubt = None
        self.session.record(WorktreeLeft(removed))
        self._move()

    @contextmanager
    def let_go(self) -> Iterator[None]:
        """So that the worktree can be removed. It is held again if that fails."""
        self._release()
        try:
            yield
        except BaseException:
            if (worktree := self.binding.current) and Path(worktree.path).exists():
                self._hold = Hold.on(worktree)
            raise

    def _release(self) -> None:
        if self._hold:
            self._hold.release()
        self._hold = None

    def _move(self) -> None:
        world, state = self.session.world, self.session.state
        entered = None if self._doubt else self.entered
        world.root = Path(entered.directory) if entered else self.origin
        # The shell's last known folder may be in the checkout that the session has left.
        shell = Path(state.shell_directory or world.root)
        if checkout_of(shell) == checkout_of(world.root) and shell.is_relative_to(world.root):
            return
        places = (trust_root(self.origin), *map(Path, self.binding.visited))
        if any(trust_root(shell).is_relative_to(place) for place in places):
            state.shell_directory = None

    async def _return_to(self, worktree: Worktree) -> None:
        session = self.session
        try:
            ownership.refuse_network_path(worktree.path)
            if not Path(worktree.path).exists():
                await self._report_gone(worktree)
                return
            found = await ownership.examine(Path(worktree.path), self.origin, session.launch)
        except UnsafeWorktree as error:
            if not session.launch.interactive:
                raise
            self._doubt = error
            session.live.advise(str(error))
        else:
            self._hold = Hold.on(found)

    async def _confirm_place(self) -> None:
        worktree = self.binding.current
        if worktree and self._doubt:
            await self._ask_to_go_on(worktree)
        elif worktree and not Path(worktree.path).exists():
            await self._report_gone(worktree)
        elif self.session.parent:
            self._move()

    async def _report_gone(self, worktree: Worktree) -> None:
        session = self.session
        saved = await asyncio.to_thread(trash.saved_worktrees, session.launch)
        undo = f" `roost restore {session.id[:8]}` brings it back." if session.id in saved else ""
        self._go_on_without(f"The worktree {worktree.path} no longer exists.", undo)

    async def _ask_to_go_on(self, worktree: Worktree) -> None:
        answer = await self.session.questions.ask(
            Dialog(
                "Go on without the worktree?",
                (Prose(str(self._doubt)), Prose(f"The session would work in {self.origin}.")),
                (YES, NO),
                dismissal="no",
                selected=1,
            )
        )
        if not answer or answer.choice != "yes":
            raise StopTurn(TurnEnded("declined", "Mend the worktree, then resume the session."))
        self._go_on_without(f"The worktree {worktree.path} is no longer used.")

    def _go_on_without(self, cause: str, advice: str = "") -> None:
        self.leave()
        text = f"{cause} The session now works in {self.origin}."
        self.session.notice("warning", text + advice)
        self.session.record(Queued(text, "reminder"))
