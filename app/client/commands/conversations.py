"""Commands that put another conversation in the pane, or this one in another place."""

from pathlib import Path

from msgspec.structs import replace

from roost.app.client.commands.registry import command
from roost.app.client.preflight import prepare
from roost.app.client.resume_list import ResumeList
from roost.app.client.resuming import launch_for, offer_summary
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.requests import Open, Target
from roost.app.protocol.topics.stored import Branch, Clear, Move

_FOR_THE_FIRST_SESSION = ("model", "effort", "permission_mode", "name", "worktree", "agent")


async def switch_to(
    session: SessionClient, target: Target, launch: Launch | None = None
) -> SessionClient:
    """The session left behind ends if it is idle, and otherwise goes on in the background."""
    launch = launch or session.launch
    launch = replace(launch, flags=replace(launch.flags, **dict.fromkeys(_FOR_THE_FIRST_SESSION)))
    # Before letting go of this one, in case that one cannot be opened.
    if await session.request(Open(launch, target)) == session.id:
        raise RoostError("That is this conversation.")
    await session.leave(end=not (session.is_working or session.status.tasks_running))
    return await _show(session, target, launch)


async def _show(old: SessionClient, target: Target, launch: Launch) -> SessionClient:
    """The draft, the stash and commands queued behind this one are meant for the new session."""
    held, old.composer.held = old.composer.held, []
    old.composer.settle()
    try:
        new = await old.front_end.show(target, launch)
    except RoostError:
        old.composer.give_back("\n".join(held))
        raise
    new.composer.take_over(old.composer, held)
    new.on_change()
    return new


@command("/clear", "/reset", "/new", waits=True)
async def clear(session: SessionClient, name: str = "") -> None:
    """Start a new conversation; a name labels the old one"""
    log = await session.request(Clear(session.id, name))
    fresh = await switch_to(session, Target(resume=log, reconnect=True))
    fresh.note("info", "This is a new conversation. /rewind or /resume goes back to the last.")


@command("/branch", waits=True)
async def branch(session: SessionClient, name: str = "") -> None:
    """Go on in a copy of this conversation"""
    await switch_to_copy(session, Branch(session.id, name))


async def switch_to_copy(session: SessionClient, request: Branch) -> None:
    log = await session.request(request)
    copy = await switch_to(session, Target(resume=log, reconnect=True))
    copy.note("info", f"This is the copy, {copy.id}.\nFor the original: /resume {session.id}")


@command("/resume", "/continue")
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


@command("/cd", waits=True)
async def change_directory(session: SessionClient, path: str = "") -> None:
    """Move this conversation to another directory"""
    paths, here = session.launch.paths, Path(session.status.directory)
    if not path:
        raise RoostError(f"Say where to, as in /cd ../other. This is {paths.shorten(here)}.")
    if launch := await _launch_in(session, path.strip("'\"")):
        log = await session.request(Move(session.id, launch))
        await session.leave(end=False)
        moved = await _show(session, Target(resume=log, reconnect=True), launch)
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
