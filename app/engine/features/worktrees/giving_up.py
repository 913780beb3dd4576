"""Worktrees that end with their use: a subagent's, and one that its session is done with."""

from roost.app.config.errors import RoostError
from roost.app.engine.features.tally import Tally
from roost.app.engine.features.worktrees.hooked import removal_hook
from roost.app.engine.features.worktrees.placement import Placement
from roost.app.engine.session import Session
from roost.app.protocol.topics.worktrees import Parting
from roost.app.repo.deletion import remove_unused
from roost.app.repo.work import work_in


async def give_up(session: Session) -> str:
    """Remove the session's worktree, saving what it holds. If that fails, the session stays."""
    placement = session.world.feature(Placement)
    assert placement.binding.current
    hook = removal_hook(session.launch, session.main.id)
    with placement.let_go():
        said = await remove_unused(placement.binding.current, session.main.id, session.launch, hook)
    placement.leave(removed=True)
    return said


async def lend_worktree(subagent: Session) -> None:
    """Give a subagent a worktree of its own, unless it has kept one from an earlier run."""
    placement = subagent.world.feature(Placement)
    if not placement.binding.current:
        placement.enter(await placement.make("agent", "subagent"), in_same_folder=True)


async def take_back_worktree(subagent: Session) -> str:
    """Remove a subagent's worktree if it is unchanged. Otherwise say where its work is."""
    if not (worktree := subagent.world.feature(Placement).binding.current):
        return ""
    branch = f", on the branch {worktree.branch}" if worktree.branch else ""
    try:
        if worktree.git_folder and (await work_in(worktree, subagent.launch)).is_untouched:
            await give_up(subagent)
            return ""
    except (RoostError, OSError) as error:
        return f"Its worktree is {worktree.path}{branch}. {error}"
    return f"Its work is in the worktree {worktree.path}{branch}."


async def parting_from(session: Session) -> Parting | None:
    """None unless quitting ends the session and leaves a worktree of Roost's behind."""
    worktree = session.world.feature(Placement).binding.current
    tally = session.history.fold(Tally)
    if not worktree or worktree.maker == "user" or tally.is_background:
        return None
    if not worktree.git_folder:
        return Parting(worktree, "Git cannot say what it holds.")
    work = await work_in(worktree, session.launch)
    if work.is_at_risk:
        return Parting(worktree, f"It has {work}.")
    if work.has_moved:
        return Parting(worktree, "Its commits have been pushed or merged.")
    if session.state.turn_began:
        return Parting(worktree, "Nothing in it has changed yet.")
    # A name shows that the user means to come back.
    return Parting(worktree, "Nothing in it has changed." if tally.name else "")
