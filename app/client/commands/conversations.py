"""Commands that put another conversation in the pane, or this one in another place."""

from pathlib import Path

from msgspec.structs import replace

from roost.app.client.commands.registry import command
from roost.app.client.preflight import prepare
from roost.app.client.resume_list import ResumeList
from roost.app.client.resuming import launch_for, offer_summary
from roost.app.client.session import SessionClient
from roost.app.client.switching import show_instead, switch_to
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.requests import Target
from roost.app.protocol.topics.stored import Branch, Move


@command("/branch", waits=True, switches=True)
async def branch(session: SessionClient, name: str = "") -> None:
    """Go on in a copy of this conversation"""
    await switch_to_copy(session, Branch(session.id, name))


async def switch_to_copy(session: SessionClient, request: Branch) -> None:
    copy = await session.go_on_in(request)
    copy.note("info", f"This is the copy, {copy.id}.\nFor the original: /resume {session.id}")


@command("/resume", "/continue", switches=True)
async def resume(session: SessionClient, name: str = "") -> None:
    """Switch to an earlier conversation, by name or id or from a list"""
    launch: Launch | None = session.launch
    if not name:
        stored = ResumeList(
            session.launch, session.front_end, session.service, leaving_out=session.id
        )
        await stored.load()
        if not (picked := await stored.pick()):
            return
        name, launch = picked.log, await launch_for(picked, session.launch, session.front_end)
    if launch:
        await offer_summary(await switch_to(session, Target(resume=name), launch))


@command("/cd", waits=True, switches=True)
async def change_directory(session: SessionClient, path: str = "") -> None:
    """Move this conversation to another directory"""
    paths, here = session.launch.paths, Path(session.status.directory)
    if not path:
        raise RoostError(f"Say where to, as in /cd ../other. This is {paths.shorten(here)}.")
    if launch := await _launch_in(session, path.strip("'\"")):
        log = await session.request(Move(session.id, launch))
        await session.leave(end=False)
        moved = await show_instead(session, Target(resume=log, reconnect=True), launch)
        there = paths.shorten(Path(moved.status.directory))
        moved.note("info", f"Now in {there}, with its settings and instructions.")


async def _launch_in(session: SessionClient, path: str) -> Launch | None:
    launch, here = session.launch, Path(session.status.directory)
    if session.host:
        return replace(launch, host_directory=path if path.startswith("~") else str(here / path))
    if not (there := launch.paths.expand(path, here).resolve()).is_dir():
        raise RoostError(f"There is no folder {there}.")
    if there == here:
        raise RoostError(f"This session is already in {launch.paths.shorten(here)}.")
    return await prepare(replace(launch, directory=str(there)), session.front_end)
