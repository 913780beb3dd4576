"""Reviewing a row's changes. Only a check wakes its session."""

import asyncio
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer, handles
from roost.app.fleet.archive import append_record
from roost.app.fleet.merging import reviewing
from roost.app.fleet.merging.changes import Span, span_of
from roost.app.fleet.merging.checking import check_in_place
from roost.app.protocol.records import Queued
from roost.app.protocol.requests import Target
from roost.app.protocol.topics import review as q
from roost.app.protocol.topics.fleet import Row


@handles
async def read_sheet(peer: Peer, request: q.ReadSheet) -> q.Sheet:
    _, span = await _find(peer.host, request.row, request.launch)
    return await reviewing.sheet_of(span, request.since, only_new=request.only_new)


@handles
async def mark_seen(peer: Peer, request: q.MarkSeen) -> None:
    peer.host.fleet.roster.update(request.row, seen=request.look)


@handles
async def keep_comments(peer: Peer, request: q.KeepComments) -> None:
    roster = peer.host.fleet.roster
    kept = (each for each in roster.require(request.row).comments if each not in request.remove)
    roster.update(request.row, comments=(*kept, *request.add))
    await roster.saved()


@handles
async def revert_hunk(peer: Peer, request: q.RevertHunk) -> None:
    row, span = await _find(peer.host, request.row, request.launch)
    await reviewing.revert(span, request, _reverts(peer.host, row))
    advice = "Read it again before you edit it, and do not redo that change unless asked."
    await _remind(peer.host, row, f"The user reverted a change to {request.path}. {advice}")


@handles
async def undo_revert(peer: Peer, request: q.UndoRevert) -> str:
    row, span = await _find(peer.host, request.row, request.launch)
    path = await reviewing.undo_revert(span.checkout, _reverts(peer.host, row))
    await _remind(peer.host, row, f"The user put back the change that they reverted in {path}.")
    return path


@handles
async def run_check(peer: Peer, request: q.RunCheck) -> q.Check:
    roster = peer.host.fleet.roster
    if (row := roster.require(request.row)).command:
        raise RoostError("A shell job has no work to check.")
    session = (await peer.host.open(request.launch, Target(resume=row.log, reconnect=True))).session
    await asyncio.wait([task := session.chores.start(check_in_place(session, roster), busy=True)])
    if task.cancelled():
        raise RoostError("The session was stopped.")
    return task.result()


async def _find(host: Host, key: str, launch: Launch) -> tuple[Row, Span]:
    row = host.fleet.roster.require(key)
    return row, await span_of(row, await host.fleet.launch_for(row, launch))


def _reverts(host: Host, row: Row) -> Path:
    return host.fleet.roster.store.folder(row) / "reverted"


async def _remind(host: Host, row: Row, text: str) -> None:
    async with host.as_it_is(row.session) as driver:
        if driver:
            driver.session.record(Queued(text, "reminder"))
        elif Path(row.log).is_file():
            await asyncio.to_thread(append_record, Path(row.log), Queued(text, "reminder"))
