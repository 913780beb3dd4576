"""Keeps what a rewind needs: each edited file's old bytes, and snapshots around each turn."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from roost.app.config.env import switch
from roost.app.config.files import stamp
from roost.app.config.trust import Trust
from roost.app.engine.feature import Feature
from roost.app.engine.features.tally import Tally
from roost.app.engine.happenings import Happening, RequestSent
from roost.app.engine.rewind.copies import Copies, content_of, name_of
from roost.app.engine.rewind.trail import MOST_CHECKPOINTS, Milestones, Trail
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Delegates, Runs, Uses, Writes
from roost.app.protocol.records import Prompted, Record, TurnEnded
from roost.app.protocol.topics.checkpoints import FileKept, TreeKept
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.snapshots import LARGEST_UNTRACKED
from roost.app.tools.base import Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.textfile import LARGEST_EDIT

# Refs are reused in a ring, which lets git drop the snapshots that no checkpoint needs.
_REFS = 2 * MOST_CHECKPOINTS


class Place(NamedTuple):
    checkout: Checkout
    worktree: Worktree | None
    """Set if it is this session's own."""


class Checkpoints(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.copies = Copies(session.history.folder)
        self._milestones = session.history.fold(Milestones)
        self._ready: TreeKept | None = None
        """A snapshot taken beside the request, in case a call needs one."""
        self._is_prompt_new = False
        self._open: tuple[Place, TreeKept] | None = None
        self._queue: asyncio.Task[None] | None = None
        self._editing: dict[str, Path] = {}

    @property
    def _main(self) -> "Checkpoints":
        """A subagent's edits belong to the checkpoints of the session that the user sees."""
        return self.session.main.world.feature(Checkpoints)

    def recorded(self, record: Record) -> None:
        if isinstance(record, (Prompted, TurnEnded)) and (self._open or self._queue):
            self._in_turn(self._end_span)
        if isinstance(record, (Prompted, TurnEnded)):
            self._is_prompt_new = isinstance(record, Prompted)

    def happened(self, happening: Happening) -> None:
        if self._is_prompt_new and isinstance(happening, RequestSent):
            self._is_prompt_new = False
            if place := self._place():
                self._in_turn(partial(self._get_ready, place))

    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        effect = tool.effect(self.session.world)
        if isinstance(effect, (Writes, Runs, Uses, Delegates)) and self._is_on:
            await self.begin_span(self._place())
            if (
                isinstance(effect, Writes)
                and self.session.world.root == self._main.session.world.root
                and (stamp(effect.target) or (0, 0))[1] <= LARGEST_EDIT
            ):
                # The tool itself says best what is wrong with a folder, a device or a huge file.
                with suppress(ToolError):
                    await self._main.keep_file(effect.target)
                    self._editing[call.id] = effect.target

    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        if path := self._editing.pop(call.id, None):
            with suppress(ToolError, OSError):
                await self._main.note_change(path)
        return result

    async def closing(self) -> None:
        if self._open:
            await self.catch_up()
        if self._milestones.prompts >= MOST_CHECKPOINTS:
            trail = await Trail.of(self.session.history.log)
            needed = {step.start.content for step in trail.steps}
            await asyncio.to_thread(self.copies.keep_only, needed)

    async def keep_file(self, path: Path) -> None:
        def keep() -> FileKept:
            name = self.copies.keep(path)
            return FileKept(str(path), name, mode=path.stat().st_mode & 0o777 if name else 0o666)

        self.session.record(await asyncio.to_thread(keep))

    async def note_change(self, path: Path) -> None:
        name = await asyncio.to_thread(lambda: name_of(content_of(path)))
        self.session.record(FileKept(str(path), name, is_after=True))

    async def begin_span(self, place: Place | None) -> None:
        """Returns once the tree's present state is safe."""
        await self.catch_up()
        if place and not (self._open and self._open[0] == place):
            self._in_turn(partial(self._begin_span, place))
            await self.catch_up()

    async def end_span(self) -> None:
        self._in_turn(self._end_span)
        await self.catch_up()

    async def catch_up(self) -> None:
        if self._queue and not self._queue.done():
            self.session.live.doing("Saving a checkpoint")
            await asyncio.wait([self._queue])

    @property
    def _is_on(self) -> bool:
        settings = self.session.world.settings
        is_off = switch(settings.env, "CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING")
        return settings.values.file_checkpointing_enabled and not is_off

    def _place(self) -> Place | None:
        """Where to take snapshots. A script rewinds only edits, so it is spared the time."""
        world, launch = self.session.world, self.session.launch
        is_wanted = self._is_on and launch.interactive and not self.session.parent
        if not is_wanted or world.settings.trust is Trust.NONE:
            return None
        worktree = self.session.history.fold(Tally).binding.current
        if worktree and worktree.maker != "user":
            return Place(Checkout.of(worktree, launch), worktree)
        checkout = Checkout.around(world.root, launch)
        # A repository of dotfiles would take in the whole home folder, keys and all.
        if not checkout or world.paths.home.is_relative_to(checkout.path):
            return None
        return Place(checkout, None)

    def _in_turn(self, work: Callable[[], Awaitable[None]]) -> None:
        """Snapshots are taken in order, and one that fails never stops the session's work."""
        earlier = self._queue

        async def run() -> None:
            try:
                if earlier:
                    await asyncio.wait([earlier])
                await work()
            except (GitError, OSError) as error:
                self.session.live.advise(f"/rewind cannot undo what commands change. {error}")

        self._queue = self.session.chores.start(run())

    async def _get_ready(self, place: Place) -> None:
        self._ready = await _snapshot(place)

    async def _begin_span(self, place: Place) -> None:
        ready = self._ready
        await self._end_span()
        if not ready or ready.checkout != str(place.checkout.path):
            ready = await _snapshot(place)
        self._open = place, self.session.record(ready)
        await place.checkout.git("update-ref", f"{snapshots.REFS}/{self._ref}", ready.commit)

    async def _end_span(self) -> None:
        self._ready = None
        if not self._open:
            return
        place, start = self._open
        try:
            if place.checkout.path.is_dir():
                self.session.record(await _snapshot(place, self._ref, start))
        finally:
            self._open = None

    @property
    def _ref(self) -> str:
        return f"rewind/{self.session.id}/{self._milestones.spans % _REFS}"


async def _snapshot(
    place: Place, ref: str | None = None, start: TreeKept | None = None
) -> TreeKept:
    taken = await snapshots.take(
        place.checkout,
        ref,
        largest_untracked=LARGEST_UNTRACKED,
        also_holding=[start.commit] if start else [],
    )
    path = str(place.checkout.path)
    return TreeKept(path, taken.commit, bool(start), place.worktree, taken.too_large)
