"""Tidying up after sessions that are long gone."""

import asyncio
import logging
import time
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import ownership
from roost.app.repo.removal import Removal
from roost.app.repo.repository import Repository
from roost.app.repo.work import work_in

_DAY = 24 * 3600


async def sweep(repository: Repository, launch: Launch, days: int | None) -> None:
    """Lift dead sessions' locks. Given `days`, remove spare worktrees unused for that long."""
    for git_folder in (await asyncio.to_thread(repository.registered)).values():
        await asyncio.to_thread(ownership.free_stale_lock, git_folder)
        worktree = days and ownership.marked(git_folder)
        try:
            if days and worktree and await _has_expired(worktree, git_folder, days, launch):
                await asyncio.shield(Removal(worktree, worktree.session, launch).of_checkout())
        except (RoostError, OSError) as error:
            logging.warning("Could not sweep %s: %s", git_folder, error)


async def _has_expired(worktree: Worktree, git_folder: Path, days: int, launch: Launch) -> bool:
    # Taking or lifting the lock, like any commit, changes the git folder's time.
    return (
        worktree.maker == "git"
        and worktree.purpose != "asked"
        and time.time() - git_folder.stat().st_mtime > days * _DAY
        and Path(worktree.path, ".git").exists()
        and not await asyncio.to_thread(ownership.why_in_use, worktree)
        and not (await work_in(worktree, launch)).is_at_risk
    )
