"""Bringing back a session's worktrees, and sending the session after any that had to move."""

import asyncio
from contextlib import closing
from pathlib import Path

from roost.app.config.launch import Launch
from roost.app.engine.features.worktrees.instructions import inside
from roost.app.engine.log import Log
from roost.app.protocol.records import Queued
from roost.app.protocol.topics.worktrees import Binding, Worktree, WorktreeMoved
from roost.app.repo import ownership
from roost.app.repo.trash import restore_worktrees


async def restore_work(session: str, log: Path | None, launch: Launch) -> list[str]:
    """`log` is None for a loaded session, which has found a place to work since."""

    async def follow(was: Worktree, now: Worktree) -> None:
        if log and log.is_file():
            await asyncio.to_thread(_rebind, log, was, now)

    return await restore_worktrees(session, launch, follow)


def _rebind(path: Path, was: Worktree, now: Worktree) -> None:
    """Or the session would wake in whichever worktree has taken the place of its own."""
    with closing(Log(path, create=False)) as log:
        binding = Binding.of(log.load())
        bound = binding.visited.get(was.path)
        if not bound or bound.session != was.session or (now.path != was.path and _stands(bound)):
            return
        log.append(moved := WorktreeMoved(was.path, now))
        binding.apply(moved)
        if binding.entered and binding.current == now:
            log.append(Queued(f"Your worktree has moved. {inside(binding.entered)}", "reminder"))


def _stands(worktree: Worktree) -> bool:
    """A session can remove a worktree and make another of the same name."""
    found = worktree.git_folder and ownership.marked(Path(worktree.git_folder))
    return bool(found and (found.path, found.session) == (worktree.path, worktree.session))
