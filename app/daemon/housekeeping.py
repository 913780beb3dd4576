"""Letting go of what nobody is using. It runs once a minute."""

import asyncio
import time

from roost.app.daemon.host import Host
from roost.app.protocol.topics.fleet import Row

IDLE_SECONDS = 3600
_SPENT_ROW_SECONDS = 300


async def tidy(host: Host, *, is_memory_low: bool) -> None:
    now, roster = time.monotonic(), host.fleet.roster
    unused: list[Row] = []
    for session in list(host.drivers):
        if not host.is_unused(session):
            host.last_used[session] = now
        elif row := roster.get(session):
            unused.append(row)
    # Pinned ones go only if there is nothing else left to shed.
    spares_pinned = not is_memory_low or not all(row.is_pinned for row in unused)
    for row in unused:
        if row.is_pinned and spares_pinned:
            continue
        idle = now - host.last_used.get(row.session, now)
        if idle > _SPENT_ROW_SECONDS and _was_never_used(host, row):
            await host.shed(row.session, with_row=True)
        elif (idle > IDLE_SECONDS or is_memory_low) and not await _has_daemons(host, row):
            await host.shed(row.session)
    for row in roster:
        is_spent = row.command and row.state == "done" and not row.is_pinned
        if is_spent and time.time() - (row.ended or 0) > _SPENT_ROW_SECONDS:
            await host.fleet.forget(row.session, restorably=True)


def is_in_use(host: Host) -> bool:
    """Whether the worker has anything to stay for."""
    rows = (host.fleet.roster.get(session) for session in host.drivers)
    return (
        bool(host.fleet.jobs.running or host.fleet.roster.watchers)
        or any(row and row.is_pinned for row in rows)
        or not all(map(host.is_unused, host.drivers))
    )


def _was_never_used(host: Host, row: Row) -> bool:
    """Left behind by going to the list from an empty session, as opposed to dispatched."""
    launch = host.fleet.launches.get(row.session)
    is_dispatched = launch and launch.flags.isolates_lazily
    return not (row.prompt or row.worktree or row.is_pinned or is_dispatched)


async def _has_daemons(host: Host, row: Row) -> bool:
    """Unloading would end a server that one of its commands left running."""
    driver = host.drivers.get(row.session)
    return bool(driver and await asyncio.to_thread(driver.session.world.jobs.has_strays))
