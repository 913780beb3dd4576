"""What deleting a session does to its worktrees."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.topics.worktrees import Disposal, Worktree
from roost.app.repo import ownership
from roost.app.repo.removal import Removal, RemoveHook
from roost.app.repo.work import work_in

_Remove = Callable[[], Awaitable[str]]
_SHORTEST_COMMIT = 7


@dataclass(frozen=True)
class Delete:
    session: str
    from_shell: bool = False
    """`roost rm` is not confirmed by a second key, so it stops at uncommitted files too."""
    discard_unpushed: str | None = None
    """`<commit>@<worktree id>`"""
    force_remove_worktree: str | None = None
    live: Collection[str] = ()
    """Where the other loaded sessions work."""
    finished: Collection[str] = ()
    """The worktrees of the other sessions."""
    hook: RemoveHook | None = None
    is_agreed: bool = False
    """The worktree itself is what somebody chose to remove, knowing what it holds."""


async def delete_worktrees(
    worktrees: Iterable[Worktree], launch: Launch, delete: Delete
) -> list[Disposal]:
    """If one of them has to be kept, none is touched."""
    plans = [(worktree, await _plan(worktree, launch, delete)) for worktree in list(worktrees)]
    if kept := [plan for _, plan in plans if isinstance(plan, Disposal) and plan.outcome == "kept"]:
        return kept
    disposals: list[Disposal] = []
    for worktree, plan in plans:
        try:
            if not isinstance(plan, Disposal):
                # Half a removal helps nobody, so a client that leaves does not stop it.
                plan = Disposal(worktree.path, "removed", await asyncio.shield(plan()))
        except (RoostError, OSError) as error:
            return [*disposals, _kept(worktree, f"it could not be removed ({error})")]
        disposals.append(plan)
    return disposals


async def remove_unused(
    worktree: Worktree, session: str, launch: Launch, hook: RemoveHook | None = None
) -> str:
    """Remove a worktree whatever work it holds, which is saved. Raises if it has to stay."""
    delete = Delete(session, is_agreed=True, hook=hook)
    (disposal,) = await delete_worktrees([worktree], launch, delete)
    if disposal.outcome != "removed":
        raise RoostError(disposal.message)
    return disposal.message


async def _plan(worktree: Worktree, launch: Launch, delete: Delete) -> Disposal | _Remove:
    path = Path(worktree.path)
    git_folder = Path(worktree.git_folder) if worktree.git_folder else None
    is_known = git_folder is not None and git_folder.is_dir()
    if worktree.maker == "user" or (git_folder and is_known and not ownership.marked(git_folder)):
        return _left(worktree, "Roost did not make it")
    if any(Path(directory).is_relative_to(path) for directory in delete.live):
        return _kept(worktree, "another session is working in it")
    if reason := await asyncio.to_thread(ownership.why_in_use, worktree):
        return _kept(worktree, reason)
    if not path.is_dir() or path.is_symlink():
        branch = f" Its branch {worktree.branch} stays." if worktree.branch else ""
        return Disposal(worktree.path, "left", f"The worktree {path} was already gone.{branch}")
    if not git_folder or not git_folder.parents[1].is_dir() or not os.path.lexists(path / ".git"):
        return _plan_for_folder(worktree, launch, delete)
    if not is_known:
        return _left(worktree, "git no longer knows it")
    if worktree.path in delete.finished:
        return _left(worktree, "another session has worked in it too")
    try:
        return await _plan_for_checkout(ownership.marked(git_folder) or worktree, launch, delete)
    except RoostError as error:
        return _kept(worktree, f"its state could not be read ({error})")


def _plan_for_folder(worktree: Worktree, launch: Launch, delete: Delete) -> Disposal | _Remove:
    removal = Removal(worktree, delete.session, launch, delete.hook)
    if not any(Path(worktree.path).iterdir()):
        return removal.of_folder
    if worktree.path in delete.finished:
        reason = "it is in no repository, and another session has worked in it too"
        return _kept(worktree, reason) if delete.from_shell else _left(worktree, reason)
    is_forced = delete.force_remove_worktree == worktree.id
    if worktree.maker == "hook" and not delete.hook and not is_forced:
        return _kept(worktree, "a hook made it and no WorktreeRemove hook is set", _force(worktree))
    if delete.from_shell and not is_forced:
        return _kept(worktree, "it has files and is in no repository", _force(worktree))
    return removal.of_folder


async def _plan_for_checkout(
    worktree: Worktree, launch: Launch, delete: Delete
) -> Disposal | _Remove:
    work = await work_in(worktree, launch)
    removal = Removal(worktree, delete.session, launch, delete.hook)
    if delete.is_agreed:
        return partial(removal.of_checkout, is_untouched=work.is_untouched)
    overrides = []
    is_refused = False
    if tip := work.unpushed_tip:
        overrides.append(f"--discard-unpushed {tip[:12]}@{worktree.id}")
        commit, _, target = (delete.discard_unpushed or "").partition("@")
        is_refused = not (
            target == worktree.id and len(commit) >= _SHORTEST_COMMIT and tip.startswith(commit)
        )
    if work.changed_files:
        overrides.append(_force(worktree))
        is_refused |= delete.from_shell and delete.force_remove_worktree != worktree.id
    if is_refused:
        return _kept(worktree, f"it has {work}", " ".join(overrides))
    return removal.of_checkout


def _force(worktree: Worktree) -> str:
    return f"--force-remove-worktree {worktree.id}"


def _kept(worktree: Worktree, reason: str, override: str | None = None) -> Disposal:
    # The reason comes first, because a row has room for little else.
    message = f"{reason[0].upper()}{reason[1:]}, so the worktree {worktree.path} was kept."
    return Disposal(worktree.path, "kept", message, override)


def _left(worktree: Worktree, reason: str) -> Disposal:
    return Disposal(worktree.path, "left", f"The folder {worktree.path} stays: {reason}.")
