"""Reading a row's changes, landing them, and undoing that."""

from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.daemon.peer import Peer, handles
from roost.app.fleet.merging.changes import Span, span_of
from roost.app.fleet.merging.landing import Lander
from roost.app.protocol.requests import Target
from roost.app.protocol.topics import landing as q
from roost.app.repo import diffs, landing
from roost.app.repo.checkout import Checkout
from roost.app.repo.repository import Repository


@handles
async def read_changes(peer: Peer, request: q.ReadChanges) -> q.Changes:
    checkout, base, _, snapshot, left_out = await _span(peer, request)
    return q.Changes(base, snapshot, await diffs.file_diffs(checkout, base, snapshot), left_out)


@handles
async def read_patch(peer: Peer, request: q.ReadPatch) -> tuple[bytes, tuple[str, ...]]:
    checkout, base, _, snapshot, left_out = await _span(peer, request)
    return await diffs.patch(checkout, base, snapshot), left_out


async def _span(peer: Peer, request: q.ReadChanges | q.ReadPatch) -> Span:
    row = peer.host.fleet.roster.require(request.row)
    return await span_of(row, await peer.host.fleet.launch_for(row, request.launch))


@handles
async def land(peer: Peer, request: q.Land) -> q.Landed:
    if (row := peer.host.fleet.roster.require(request.row)).command:
        return q.Landed(False, "A shell job has no work to land.")
    driver = await peer.host.open(request.launch, Target(resume=row.log, reconnect=True))
    return await driver.session.world.feature(Lander).land()


@handles
async def undo_landing(peer: Peer, request: q.UndoLanding) -> str:
    fleet, launch = peer.host.fleet, request.launch
    row = fleet.roster.require(request.row) if request.row else None
    directory = Path(row.directory if row else launch.directory)
    if not (checkout := Checkout.around(directory, launch)):
        raise RoostError(f"{directory} is not in a git repository.")
    repository = await Repository.of(checkout, launch)
    async with landing.alone(repository):
        undone = await landing.undo(repository, row.session if row else None, launch)
        if not ((row := fleet.roster.get(undone.session)) and row.is_active):
            own = Checkout.of(undone.worktree, launch)
            await landing.replace_tip(own, undone.after, undone.own_tip)
    if driver := peer.host.drivers.get(undone.session):
        driver.session.notice("info", f"The landing on {undone.branch} was undone.")
    if row:
        fleet.roster.update(row.id, landing="")
        fleet.radar.scan(row.session, undone.worktree, launch)
    place = landing.keepsake_of(undone) or f"its session's worktree, and in {undone.after[:8]}"
    return f"{undone.branch} is back at {undone.before[:8]}. The work is still in {place}."
