"""Requests about worktrees that are removed or restored apart from their sessions."""

import asyncio

from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.worktrees.giving_up import parting_from
from roost.app.engine.features.worktrees.hooked import removal_hook
from roost.app.fleet.restoring import restore_work
from roost.app.protocol.topics import worktrees as q
from roost.app.repo import trash
from roost.app.repo.deletion import remove_unused


@handles
async def weigh_worktree(peer: Peer, request: q.WeighWorktree) -> q.Parting | None:
    return await parting_from(peer.host.session(request.session))


@handles
async def remove_worktree(peer: Peer, request: q.RemoveWorktree) -> str:
    hook = removal_hook(request.launch, request.session)
    return await remove_unused(request.worktree, request.session, request.launch, hook)


@handles
async def list_saved(peer: Peer, request: q.ListSavedWorktrees) -> dict[str, str]:
    return await asyncio.to_thread(trash.saved_worktrees, request.launch)


@handles
async def restore_worktrees(peer: Peer, request: q.RestoreWorktrees) -> list[str]:
    logs = request.launch.paths.projects.glob(f"*/{request.session}.jsonl")
    async with peer.host.as_it_is(request.session) as driver:
        log = None if driver else await asyncio.to_thread(next, logs, None)
        return await restore_work(request.session, log, request.launch)
