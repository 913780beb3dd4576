"""Requests about conversations on disk."""

import asyncio
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.copying import copy_log, move_log, start_like
from roost.app.engine.features.hooks.lifecycle import SessionHooks
from roost.app.engine.features.scripts.budget import Budget
from roost.app.engine.listing import last_words, stored_sessions
from roost.app.engine.rewind.trail import Milestones
from roost.app.engine.session import Session
from roost.app.fleet.archive import append_record
from roost.app.fleet.digest import Digest
from roost.app.fleet.names import checked_name
from roost.app.permissions.moving import objection_to_move
from roost.app.protocol import records as r
from roost.app.protocol.events import Stopped
from roost.app.protocol.requests import Target
from roost.app.protocol.topics import stored as q
from roost.app.protocol.topics.checkpoints import Rewound
from roost.app.protocol.topics.session_facts import Backgrounded, Named
from roost.app.protocol.usage import Spend


@handles
async def list_stored(peer: Peer, request: q.ListStored) -> list[q.Stored]:
    return await asyncio.to_thread(stored_sessions, request.launch, request.reach, request.limit)


@handles
async def preview(peer: Peer, request: q.PreviewStored) -> list[tuple[str, str]]:
    return await asyncio.to_thread(last_words, Path(request.log))


@handles
async def rename(peer: Peer, request: q.RenameStored) -> str:
    path, name, fleet = Path(request.log), checked_name(request.name), peer.host.fleet
    async with peer.host.as_it_is(path.stem) as driver:
        if driver:
            return fleet.name(driver.session, name)
        if row := fleet.roster.get(path.stem):
            return await fleet.name_at_rest(row, name)
        await asyncio.to_thread(append_record, path, Named(name))
        return name


@handles
async def branch(peer: Peer, request: q.Branch) -> str:
    session = peer.host.session(request.session)
    if not (session.state.has_prompt or request.aside or request.before_rewind):
        raise RoostError("There is no conversation to branch yet.")
    if request.before_rewind and not session.history.fold(Milestones).was_rewound:
        raise RoostError("This conversation has not been rewound.")
    named, ending = session.history.fold(Digest).named, list[r.Record]()
    if request.name:
        ending.append(Named(checked_name(request.name)))
    elif named:
        ending.append(Named(f"{named.name} (branch)", is_generated=True))
    if request.aside:
        question, answer = request.aside
        content = [{"type": "text", "text": answer}]
        reply = r.Replied(session.configured.model, content, "end_turn", Spend(), 0)
        ending += (r.Prompted(question), reply, r.TurnEnded("done"))
    source, left_out = session.history.log.path, (Named, Backgrounded)
    cut = Rewound if request.before_rewind else None
    log = await asyncio.to_thread(
        copy_log, source, leaving_out=left_out, before_last=cut, ending=ending
    )
    return await _open_beside(peer, session, log)


@handles
async def clear(peer: Peer, request: q.Clear) -> str:
    session = peer.host.session(request.session)
    named = session.history.fold(Digest).named
    state = session.state
    previous = session.log_path if state.has_prompt else state.cleared and state.cleared.previous
    ending: list[r.Record] = [q.Cleared(previous or "")]
    if named and not named.is_generated:
        ending.append(Named(named.name))
    if request.old_name:
        peer.host.fleet.name(session, request.old_name)
    session.world.feature(SessionHooks).end_reason = "clear"
    log = await asyncio.to_thread(start_like, session.history.log.path, ending)
    return await _open_beside(peer, session, log)


async def _open_beside(peer: Peer, source: Session, log: Path) -> str:
    """With the source's own flags, environment and grants, which the client may not have."""
    driver = await peer.host.open(source.launch, Target(resume=str(log), reconnect=True), peer)
    peer.held.add(driver.session.id)
    driver.session.world.feature(Budget).spent = source.world.feature(Budget).spent
    return driver.session.log_path


@handles
async def move(peer: Peer, request: q.Move) -> str:
    host, there = peer.host, request.launch
    driver = host.driver(request.session)
    session = driver.session
    world = session.world
    world.reload_settings()
    if why := objection_to_move(
        world.policy.rules, Path(there.directory), world.root, world.paths.home
    ):
        raise RoostError(why)
    if driver.is_busy:
        raise RoostError("The session or one of its commands is at work. Wait, or stop it first.")
    if session.history.fold(Digest).binding.current:
        raise RoostError("This session works in its own worktree. Have it leave that first.")
    log = there.paths.sessions_of(Path(there.directory)) / session.history.log.path.name
    if session.history.is_temporary:
        raise RoostError("This session is not being saved, so it cannot move. Start another there.")
    await host.unload(session.id, Stopped(f"This session has moved to {there.directory}."))
    async with host.as_it_is(session.id):
        # A session with no prompt has left nothing to move.
        if session.history.log.path.exists():
            await asyncio.to_thread(move_log, session.history.log.path, log, there.directory)
        host.fleet.roster.update(session.id, log=str(log), directory=there.directory)
        host.fleet.launches[session.id] = replace(
            session.launch,
            directory=there.directory,
            trusted_once=there.trusted_once,
            skipped_settings=there.skipped_settings,
        )
    return str(log)
