"""Deleting a row, and undoing that. The conversation is never touched."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.config.trust import Trust
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.worktrees.hooked import removal_hook
from roost.app.fleet.archive import read_binding, was_done_when_stopped
from roost.app.fleet.restoring import restore_work
from roost.app.protocol.lookup import find_row
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.topics.worktrees import Disposal, Worktree
from roost.app.repo.deletion import Delete, delete_worktrees


@handles
async def delete_row(peer: Peer, request: f.DeleteRow) -> f.Deletion:
    host, row = peer.host, peer.host.fleet.roster.require(request.row)
    async with host.stopped(row, "This session was deleted. `roost restore` brings it back."):
        row = host.fleet.roster.require(row.id)
        # It was stopped only to be deleted, which may be refused or undone.
        if row.state == "stopped" and await asyncio.to_thread(was_done_when_stopped, row):
            host.fleet.roster.update(row.id, state="done")
        disposals = await _dispose_of_worktrees(host, row, request)
        message = "\n".join(disposal.message for disposal in disposals)
        if kept := [disposal for disposal in disposals if disposal.outcome == "kept"]:
            if override := kept[0].override:
                message += f"\nTo save that and delete it: roost rm {row.id} {override}"
            host.fleet.roster.update(row.id, not_deleted=message)
            return f.Deletion(False, message)
        host.fleet.roster.update(row.id, not_deleted="")
        await host.fleet.forget(row.session, restorably=True)
    return f.Deletion(True, message, any(each.outcome != "removed" for each in disposals))


async def _dispose_of_worktrees(host: Host, row: f.Row, request: f.DeleteRow) -> list[Disposal]:
    if not (worktrees := (await asyncio.to_thread(read_binding, row)).visited.values()):
        return []
    others = [other for other in host.fleet.roster if other.id != row.id]
    launch = await host.fleet.launch_for(row, request.launch)
    is_hooked = any(worktree.maker == "hook" for worktree in worktrees)
    delete = Delete(
        row.session,
        request.from_shell,
        request.discard_unpushed,
        request.force_remove_worktree,
        live={other.worktree or other.directory for other in others if other.is_loaded},
        finished={other.worktree for other in others if other.worktree},
        hook=removal_hook(launch, row.session) if is_hooked else None,
    )
    return await delete_worktrees(worktrees, launch, delete)


@handles
async def list_deleted(peer: Peer, request: f.ListDeleted) -> list[f.Row]:
    return await asyncio.to_thread(peer.host.fleet.roster.store.deleted)


@handles
async def restore_row(peer: Peer, request: f.RestoreRow) -> f.Restoration:
    roster = peer.host.fleet.roster
    if not (deleted := await asyncio.to_thread(roster.store.deleted)):
        raise RoostError("There is no deleted session to restore.")
    row = find_row(deleted, request.row, "deleted session") if request.row else deleted[0]
    async with peer.host.as_it_is(row.session) as driver:
        # The row last, so that a failure leaves it in the trash for another try.
        messages = await restore_work(
            row.session, None if driver else Path(row.log), request.launch
        )
        worktree = (await asyncio.to_thread(read_binding, row)).current
        if messages and worktree:
            row = replace(row, worktree=worktree.path, branch=worktree.branch or "")
        # Or a finished shell job would be cleared away again at once.
        row = replace(row, ended=time.time()) if row.command else row
        row = await roster.restore(row)
    if worktree:
        await _put_on_radar(peer.host, row, worktree, request.launch)
    return f.Restoration(row, messages)


async def _put_on_radar(host: Host, row: f.Row, worktree: Worktree, client: Launch) -> None:
    """Or its conflicts and its work to land would go unmentioned until its next turn."""
    launch = await host.fleet.launch_for(row, client)
    with suppress(RoostError):  # Broken settings are no reason to fail a restore.
        if (await asyncio.to_thread(SettingsFiles(launch).current)).trust > Trust.NONE:
            host.fleet.radar.scan(row.session, worktree, launch)
