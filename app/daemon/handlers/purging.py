"""Requests to erase what is stored about a project."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Iterator
from functools import cache, partial
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object, is_locked, read_object
from roost.app.config.paths import Paths
from roost.app.config.trust import is_part_of
from roost.app.daemon.erasing import erase_session
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.listing import every_log
from roost.app.protocol import spending
from roost.app.protocol.text import counted
from roost.app.protocol.topics import stored as q

_Eraser = Callable[[], Awaitable[object]]


@handles
async def list_projects(peer: Peer, request: q.ListProjects) -> list[str]:
    paths = request.launch.paths
    stored = await asyncio.to_thread(every_log, paths)
    return sorted({s.directory for s in stored if s.directory} | _decided(paths))


@handles
async def purge(peer: Peer, request: q.Purge) -> list[str]:
    paths, project = request.launch.paths, request.project

    @cache
    def is_meant(directory: str) -> bool:
        return project is None or (bool(directory) and is_part_of(Path(directory), Path(project)))

    stored = await asyncio.to_thread(lambda: [s for s in every_log(paths) if is_meant(s.directory)])
    erasers = dict(_remnants(peer.host, paths, stored, is_meant, project))
    await _refuse_if_live(peer.host, stored, is_meant)
    for label in request.erasing:
        if label not in erasers:
            raise RoostError("What is stored has changed since it was listed. Nothing was erased.")
    for label in request.erasing:
        await erasers[label]()
    return list(erasers)


def _remnants(
    host: Host,
    paths: Paths,
    stored: list[q.Stored],
    is_meant: Callable[[str], bool],
    project: str | None,
) -> Iterator[tuple[str, _Eraser]]:
    async def erase_all(logs: list[Path]) -> None:
        for log in logs:
            await erase_session(host, paths, log)

    async def forget_all(sessions: list[str]) -> None:
        for session in sessions:
            await host.shed(session)
            await host.fleet.forget(session)

    by_directory: dict[str, list[Path]] = {}
    for each in stored:
        by_directory.setdefault(each.directory, []).append(Path(each.log))
    for directory, logs in sorted(by_directory.items()):
        what = f"{counted(len(logs), 'conversation')} in {directory or 'an unknown folder'}"
        yield f"{what}, with checkpoints, tasks and command output", partial(erase_all, logs)
    logged = {each.id for each in stored}
    rows = (row for row in host.fleet.roster if is_meant(row.directory))
    if others := [row.session for row in rows if row.session not in logged]:
        yield (
            f"{counted(len(others), 'other row')} of the session list",
            partial(forget_all, others),
        )
    folders = [paths.sessions_of(Path(project))] if project else paths.projects.glob("*/")
    for notes in filter(Path.is_dir, (folder / "memory" for folder in folders)):
        yield f"the agent's notes in {notes}", partial(asyncio.to_thread, shutil.rmtree, notes)
    for root, files in sorted(spending.files_by_project(paths).items()):
        if is_meant(root):
            erase = partial(asyncio.to_thread, spending.erase, files)
            yield f"the record of spending in {root or 'unsaved sessions'}", erase
    for root in sorted(filter(is_meant, _decided(paths))):
        yield f"your trust decisions for {root}", partial(asyncio.to_thread, _undecide, paths, root)


async def _refuse_if_live(
    host: Host, stored: list[q.Stored], is_meant: Callable[[str], bool]
) -> None:
    live = {
        row.session
        for row in host.fleet.roster
        if is_meant(row.directory)
        and (row.is_active or (row.is_loaded and not host.is_unused(row.session)))
    }
    elsewhere = [each for each in stored if not host.is_unused(each.id)]
    live |= await asyncio.to_thread(lambda: {s.id for s in elsewhere if is_locked(Path(s.log))})
    if live:
        ids = ", ".join(sorted(session[:8] for session in live))
        raise RoostError(f"Still open or at work: {ids}. Quit them or use `roost stop` first.")


def _decided(paths: Paths) -> set[str]:
    return set(read_object(paths.state).get("projects", {}))


def _undecide(paths: Paths, root: str) -> None:
    with editing_object(paths.state) as state:
        state.get("projects", {}).pop(root, None)
