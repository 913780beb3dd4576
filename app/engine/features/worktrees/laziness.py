"""A session that nobody watches gets a worktree only when it is about to edit."""

import re

from roost.app.config.errors import RoostError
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
    if top := checkout_of(placement.origin):
        return not is_linked(top)
    return session.hooks.wants("WorktreeCreate") and not placement.has_hook_failed


async def isolate(session: Session, name: str = "") -> WorktreeEntered:
    placement = session.main.world.feature(Placement)
    name = re.sub(r"\W+", "-", name)[:_LONGEST_NAME].strip("-")
    async with placement.moving:
        # Subagents that run side by side may all have asked.
        try:
            if not placement.entered:
                placement.enter(await placement.make(name, "background"), in_same_folder=True)
        except RoostError as error:
            if checkout_of(placement.origin):
                raise RoostError(f"{error} Change nothing here; tell the user why.") from None
            placement.has_hook_failed = True
            raise RoostError(f"{error} This is no git repository, so edit in place.") from None
    assert placement.entered
    return placement.entered
