"""Worktrees that the user's hooks make and remove, in place of git."""

import asyncio
import logging
import os
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.secrets import without_keys
from roost.app.config.settings import SettingsFiles
from roost.app.config.trust import trust_root
from roost.app.engine.session import Session
from roost.app.extensions.finding import all_sources
from roost.app.extensions.hooks.config import configured_hooks, distinct, enabled
from roost.app.extensions.hooks.handlers.base import Occasion
from roost.app.extensions.hooks.running import run_hooks
from roost.app.protocol.topics.worktrees import Purpose, Worktree
from roost.app.repo import leftovers, ownership
from roost.app.repo.checkout import Checkout
from roost.app.repo.creation import generated_name
from roost.app.repo.removal import RemoveHook


async def made_by_hook(session: Session, name: str, purpose: Purpose) -> Worktree:
    is_named = bool(name) and purpose == "asked"
    # Sessions that ask for the same name by themselves must not end up in one folder.
    name = name if is_named else "-".join(filter(None, (name, generated_name())))
    outcome = await session.hooks.fire("WorktreeCreate", name=name)
    if failure := "\n".join([*outcome.blocks, *outcome.problems]):
        raise RoostError(f"No worktree was made. {failure}")
    printed = outcome.plain[-1].rpartition("\n")[2].strip() if outcome.plain else ""
    origin = Path(session.launch.directory)
    path = _checked(outcome.last("worktree_path") or printed, session.world.directory, origin)
    found = await ownership.examine(path, origin, session.launch)
    if found.maker != "user":
        return found
    base = await Checkout.of(found, session.launch).commit_of("HEAD") if found.git_folder else None
    made = replace(found, name=name, maker="hook", purpose=purpose, session=session.main.id)
    return await ownership.mark(replace(made, base=base))


def _checked(printed: str, directory: Path, origin: Path) -> Path:
    def fault(cause: str) -> RoostError:
        return RoostError(f"No worktree was made: the WorktreeCreate hook {cause}.")

    if not printed or "\0" in printed:
        raise fault("printed no path")
    if printed.startswith("/") and {".", ".."} & {*printed.split("/")}:
        raise fault(f"gave {printed}, which has dot segments")
    ownership.refuse_network_path(printed)
    path, main = Path(os.path.normpath(directory / printed)), trust_root(origin)
    for step in (path, *path.parents):
        if main in step.parents and step.is_symlink():
            raise fault(f"gave {path}, which is behind the repository's symlink {step}")
    return path


def removal_hook(launch: Launch, session: str) -> RemoveHook | None:
    """Made from the settings alone, because the session may no longer be loaded."""
    settings = SettingsFiles(launch).current()
    known = configured_hooks(launch, settings, all_sources(launch, settings)).hooks
    hooks = distinct(hook for hook in enabled(known, settings) if hook.event == "WorktreeRemove")

    async def remove(path: Path) -> None:
        directory, event = Path(launch.directory), "WorktreeRemove"
        if directory.is_relative_to(path):
            directory = path.parent
        input = {"session_id": session, "cwd": str(directory), "hook_event_name": event}
        input["worktree_path"] = str(path)
        env = without_keys(settings)
        project = {"CLAUDE_PROJECT_DIR": launch.directory}
        occasion = Occasion(event, input, directory, env, launch.umask, settings.values, project)
        problems = (await run_hooks(hooks, occasion)).problems
        for problem in problems:
            logging.warning("Session %s: %s", session, problem)
        # A hook cannot veto, and the files are already in the trash.
        if problems and path.exists() and not os.path.lexists(path / ".git"):
            await asyncio.to_thread(leftovers.delete, path)

    return remove if hooks else None
