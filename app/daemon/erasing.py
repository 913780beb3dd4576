"""Erasing stored conversations for good: when the user purges them, or has them expire."""

import asyncio
import shutil
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.files import is_locked, stamp
from roost.app.config.launch import Flags, Launch
from roost.app.config.paths import Paths
from roost.app.config.settings import SettingsFiles
from roost.app.daemon.host import Host
from roost.app.engine.listing import every_log, index_of
from roost.app.protocol.topics.stored import Stored
from roost.app.repo import snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError

_DAY_SECONDS = 86_400
# To the first request of the session that has just been loaded.
_GIVE_WAY_SECONDS = 0.2


async def erase_session(host: Host, paths: Paths, log: Path) -> None:
    """The log, what is kept beside it and its row. Saved worktrees stay in the trash."""

    def erase() -> None:
        if is_locked(log):
            raise RoostError(f"Session {log.stem} is in use.")
        log.unlink(missing_ok=True)
        for folder in (log.with_suffix(""), paths.trash / log.stem / "job"):
            shutil.rmtree(folder, ignore_errors=True)
        index_of(paths, log.parent).unlink(missing_ok=True)
        with suppress(OSError):
            if log.parent != paths.unsaved:
                log.parent.rmdir()

    await host.shed(log.stem)
    async with host.as_it_is(log.stem):
        await asyncio.to_thread(erase)
        await host.fleet.forget(log.stem)


async def expire(host: Host, launch: Launch) -> None:
    """Once a day, and only if the user's own settings ask: one project must not expire others."""
    await asyncio.sleep(_GIVE_WAY_SECONDS)
    paths, now = launch.paths, time.time()
    for log in await asyncio.to_thread(list, paths.unsaved.glob("*.jsonl")):
        # A killed process left it. One that is only a minute old may be about to be opened.
        if _age(log) > 60 and log.stem not in host.drivers and not is_locked(log):
            await erase_session(host, paths, log)
    files = SettingsFiles(replace(launch, flags=Flags(setting_sources=("user",))))
    own, mark = await asyncio.to_thread(files.current), paths.last_expiry
    if not (days := own.values.cleanup_period_days) or _age(mark) < _DAY_SECONDS:
        return
    mark.touch(0o600)
    for stored in await asyncio.to_thread(every_log, paths):
        row = host.fleet.roster.get(stored.id)
        is_wanted = row and (row.is_pinned or row.is_loaded or row.worktree)
        if now - stored.updated > days * _DAY_SECONDS and not is_wanted:
            with suppress(RoostError):
                await erase_session(host, paths, Path(stored.log))
                await _forget_snapshots(stored, launch)


def _age(path: Path) -> float:
    return time.time() - (stamp(path) or (0,))[0] / 1e9


async def _forget_snapshots(stored: Stored, launch: Launch) -> None:
    # Having snapshots shows that the user trusted the folder enough to run git in it.
    if stored.has_snapshots and (checkout := Checkout.around(Path(stored.directory), launch)):
        with suppress(GitError, OSError):
            await snapshots.forget(checkout, f"rewind/{stored.id}")
