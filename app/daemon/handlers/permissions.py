"""Rules, modes, blocked calls and the plan."""

import asyncio

from msgspec.structs import replace

from roost.app.config.launch import Mode
from roost.app.config.modes import next_mode
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.approving.permission_lists import lists_of
from roost.app.engine.approving.permission_updates import apply_update
from roost.app.engine.features.auto_mode.ledger import Ledger
from roost.app.engine.features.auto_mode.retries import Retries
from roost.app.engine.features.plan_mode import PlanMode
from roost.app.protocol.topics import permissions as p


@handles
async def show_permissions(peer: Peer, request: p.ShowPermissions) -> p.PermissionsView:
    session = peer.host.session(request.session)
    blocked = [*reversed(session.history.fold(Ledger).blocked.values())]
    return p.PermissionsView(lists_of(session.world), blocked, bool(session.state.turn_began))


@handles
async def update_permissions(peer: Peer, request: p.UpdatePermissions) -> None:
    await apply_update(peer.host.session(request.session), request.update)


@handles
async def cycle_mode(peer: Peer, request: p.CycleMode) -> Mode:
    session = peer.host.session(request.session)
    session.world.reload_settings()
    launch = replace(session.launch, in_browser=request.in_browser)
    mode = next_mode(session.configured.mode, launch, session.world.settings.values)
    session.configure(mode=mode)
    return mode


@handles
async def approve_blocked(peer: Peer, request: p.ApproveBlocked) -> None:
    retries = peer.host.session(request.session).world.feature(Retries)
    retries.approve(request.calls, retry_now=request.retry_now)


@handles
async def show_plan(peer: Peer, request: p.ShowPlan) -> str:
    world = peer.host.session(request.session).world
    return await asyncio.to_thread(world.feature(PlanMode).read)


@handles
async def reconsider(peer: Peer, request: p.Reconsider) -> None:
    peer.host.session(request.session).questions.reconsider()
