"""A session that nobody watches gets a worktree only when it is about to edit."""

import re

from roost.app.config.project import checkout_of
from roost.app.engine.features.worktrees.placement import Placement
from roost.app.engine.session import Session
from roost.app.protocol.topics.worktrees import WorktreeEntered
from roost.app.repo.repository import is_linked

_LONGEST_NAME = 40


def must_isolate(session: Session) -> bool:
    placement = session.main.world.feature(Placement)
    if not placement.binding.is_lazy or session.world.feature(Placement).entered:
        return False
    if session.world.settings.values.worktree.bg_isolation == "none":
        return False
    top = checkout_of(placement.origin)
    return top is not None and not is_linked(top)


async def isolate(session: Session, name: str = "") -> WorktreeEntered:
    placement = session.main.world.feature(Placement)
    name = re.sub(r"\W+", "-", name)[:_LONGEST_NAME].strip("-")
    async with placement.moving:
        # Subagents that run side by side may all have asked.
        if not placement.entered:
            placement.enter(await placement.make(name, "background"), in_same_folder=True)
    assert placement.entered
    return placement.entered
