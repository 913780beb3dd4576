"""The git worktree that holds a session's work."""

from pathlib import Path

from roost.app.config.launch import Launch
from roost.app.config.project import checkout_of
from roost.app.engine.session import Session
from roost.app.fleet.digest import Digest
from roost.app.protocol.topics.worktrees import Binding, Worktree
from roost.app.repo import ownership
from roost.app.repo.repository import is_linked


async def worktree_of(session: Session) -> Worktree | None:
    return await worktree_in(session.history.fold(Digest).binding, session.launch)


async def worktree_in(binding: Binding, launch: Launch) -> Worktree | None:
    """The one that it entered, or else the one that it was started in."""
    if worktree := binding.current:
        # The mark has the base that a reopened worktree was last reset to.
        folder = worktree.git_folder
        return (ownership.marked(Path(folder)) or worktree) if folder else None
    top = checkout_of(Path(launch.directory))
    if not top or not is_linked(top):
        return None
    return await ownership.identify(top.resolve(), launch)
