import asyncio
from pathlib import Path

from msgspec.structs import replace

from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.ports import BLOCK, Ports
from roost.app.fleet.resources import measure
from roost.app.fleet.wording import one_line
from roost.app.protocol.topics.costs import Measure, ProcessUse, Resources
from roost.app.protocol.topics.fleet import Row


@handles
async def measure_rows(peer: Peer, request: Measure) -> dict[str, Resources]:
    roster = peer.host.fleet.roster
    live = [row for row in roster if row.is_loaded or row.is_active]
    rows = [roster.require(request.row)] if request.row else live
    folders = {
        row.id: Path(row.log).with_suffix("") if row.log else roster.store.folder(row)
        for row in rows
    }
    uses = await asyncio.to_thread(measure, folders)
    return {row.id: _resources(peer.host, row, uses[row.id]) for row in rows}


def _resources(host: Host, row: Row, uses: list[ProcessUse]) -> Resources:
    driver = host.drivers.get(row.session)
    mask = driver.session.mask if driver else lambda text: text
    first = driver.session.world.feature(Ports).first if driver else None
    return Resources(
        tuple(replace(use, command=one_line(mask(use.command))) for use in uses),
        (first, first + BLOCK - 1) if first else None,
    )
