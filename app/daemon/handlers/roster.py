"""Looking at rows and marking them. Nothing here wakes a session."""

import asyncio
from functools import partial

from roost.app.config.errors import RoostError
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.live import Watcher
from roost.app.fleet import archive
from roost.app.fleet.captions import suggest_name
from roost.app.protocol.events import Attached
from roost.app.protocol.lookup import find_row
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.wire import raw


@handles
async def watch_roster(peer: Peer, request: f.WatchRoster) -> None:
    fleet = peer.host.fleet
    watcher: Watcher = partial(peer.push, "")
    fleet.viewer = request.launch or fleet.viewer
    peer.subscribe("", fleet.roster.watchers, watcher)
    watcher(raw(f.RosterChanged(tuple(fleet.roster), is_whole=True)))
    peer.host.in_background(fleet.pulls.refresh())


@handles
async def list_rows(peer: Peer, request: f.ListRows) -> list[f.Row]:
    return list(peer.host.fleet.roster)


@handles
async def find(peer: Peer, request: f.FindRow) -> f.Row:
    return find_row(peer.host.fleet.roster, request.query)


@handles
async def preview(peer: Peer, request: f.Preview) -> None:
    row = peer.host.fleet.roster.require(request.row)
    if row.command:
        raise RoostError(f"{row.id} is a shell job, so it has no conversation.")
    peer.previews.add(row.session)
    is_loaded = row.session in peer.host.drivers
    page = None if is_loaded else await asyncio.to_thread(archive.read_page, row)
    if driver := peer.host.drivers.get(row.session):
        peer.watch(driver.session)
    elif page:
        for event in (Attached(page), archive.resting_status(row)):
            peer.push(row.session, raw(event))


@handles
async def recent_output(peer: Peer, request: f.RecentOutput) -> str:
    row = peer.host.fleet.roster.require(request.row)
    if row.command:
        return await asyncio.to_thread(peer.host.fleet.jobs.text, row)
    if not (driver := peer.host.drivers.get(row.session)):
        return archive.as_text(await asyncio.to_thread(archive.read_page, row))
    session = driver.session
    unlogged = (session.mask(session.live.streamed_text), *session.live.outputs.values())
    return archive.as_text(session.history.log.page(), *unlogged)


@handles
async def pin(peer: Peer, request: f.Pin) -> None:
    roster = peer.host.fleet.roster
    roster.update(roster.require(request.row).id, is_pinned=request.is_pinned)


@handles
async def recolour(peer: Peer, request: f.Recolour) -> None:
    roster = peer.host.fleet.roster
    roster.update(roster.require(request.row).id, colour=request.colour)


@handles
async def swap_rows(peer: Peer, request: f.SwapRows) -> None:
    roster = peer.host.fleet.roster
    row, other = roster.require(request.row), roster.require(request.other)
    roster.update(row.id, order=other.order)
    roster.update(other.id, order=row.order)


@handles
async def rename(peer: Peer, request: f.Rename) -> str:
    host, roster = peer.host, peer.host.fleet.roster
    # A print-mode session is loaded, but has no row.
    session = request.row if request.row in host.drivers else roster.require(request.row).session
    async with host.as_it_is(session) as driver:
        if not driver:
            return await host.fleet.name_at_rest(roster.require(request.row), request.name)
    return host.fleet.name(driver.session, request.name or await suggest_name(driver.session))
