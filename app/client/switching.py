"""Putting another conversation in a session's place."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.requests import Open, Target

if TYPE_CHECKING:
    from roost.app.client.session import SessionClient

_FOR_THE_FIRST_SESSION = ("model", "effort", "permission_mode", "name", "worktree", "agent")


async def switch_to(
    session: "SessionClient", target: Target, launch: Launch | None = None
) -> "SessionClient":
    """The session left behind ends if it is idle, and otherwise goes on in the background."""
    launch = launch or session.launch
    launch = replace(launch, flags=replace(launch.flags, **dict.fromkeys(_FOR_THE_FIRST_SESSION)))
    # Before letting go of this one, in case that one cannot be opened.
    if await session.request(Open(launch, target)) == session.id:
        raise RoostError("That is this conversation.")
    await session.leave(end=not (session.is_working or session.status.tasks_running))
    return await show_instead(session, target, launch)


async def show_instead(old: "SessionClient", target: Target, launch: Launch) -> "SessionClient":
    """The draft, the stash and what was entered since are meant for the new session."""
    new = await old.successor(target, launch)
    await old.front_end.show(new, old.id, lambda: old.composer.hand_over(new.composer))
    return new
