"""What a crash leaves of the sessions that no worker has loaded since."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.files import is_locked, stamp
from roost.app.engine.log import Log
from roost.app.engine.state import State
from roost.app.protocol.topics.fleet import Row
from roost.app.repo.ownership import free_stale_lock
from roost.app.tools.shell.job import Job
from roost.app.tools.shell.processes import kill_strays


def state_since_saved(row: Row, saved: int) -> State | None:
    """What the log says, if it went on after the row was `saved`. Blocks."""
    log, state = Path(row.log), State()
    if not (row.log and (written := stamp(log)) and written[0] >= saved):
        return None
    with suppress(RoostError, OSError), closing(Log(log, create=False, read_only=True)) as opened:
        for record in opened.load():
            state.apply(record)
    return state


def free_worktrees(rows: Iterable[Row]) -> None:
    """Blocks."""
    for repository in {row.repository for row in rows if row.repository}:
        with suppress(OSError):
            for lock in Path(repository).glob(".git/worktrees/*/locked"):
                free_stale_lock(lock.parent)


async def end_commands(rows: Collection[Row]) -> None:
    """They go on after a crash, for whoever wakes the session to take over."""

    def find() -> tuple[list[Path], list[Job]]:
        logs = (Path(row.log) for row in rows if row.log)
        folders = [log.with_suffix("") for log in logs if not is_locked(log)]
        records = (record for folder in folders for record in folder.glob("**/shell/*/process"))
        jobs = [job for record in records if (job := Job.adopt(record.parent))]
        return [folder for folder in folders if folder.exists()], jobs

    folders, jobs = await asyncio.to_thread(find)
    await asyncio.gather(*(job.kill() for job in jobs))
    for job in jobs:
        await asyncio.to_thread(job.release, keep_output=True)
    if folders:
        await asyncio.to_thread(kill_strays, *map(str, folders))
