"""What the classifier is told of the repository."""

import re
from contextlib import suppress
from pathlib import Path

from roost.app.config.project import main_checkout_of
from roost.app.config.trust import Trust
from roost.app.engine.world import World
from roost.app.permissions.effects import Effect, Runs
from roost.app.permissions.shell.wrappers import everything_run_by
from roost.app.protocol.text import excerpt
from roost.app.repo.git import GitError, git

_URL = re.compile(r"^\s*(?:push)?url\s*=\s*(\S+)", re.MULTILINE | re.IGNORECASE)
_LOGIN = re.compile(r"(?<=//)[^/]*@")
_DESTRUCTIVE = {"rm", "rmdir", "mv", "shred", "truncate", "find", "rsync", "git"}
_GIT_SECONDS = 5


def remotes_of(directory: Path) -> list[str]:
    """Read without git, since every session does it at its start and most never need it."""
    with suppress(OSError):
        if (root := main_checkout_of(directory)) and (config := root / ".git/config").is_file():
            urls = _URL.findall(config.read_text(errors="replace"))
            return [_LOGIN.sub("", url) for url in urls]
    return []


async def work_at_stake(world: World, effect: Effect) -> dict[str, str]:
    """The uncommitted changes, if the call could destroy some."""
    commands = effect.script.commands if isinstance(effect, Runs) else ()
    programs = {inner.program for command in commands for inner in everything_run_by(command)}
    if programs.isdisjoint(_DESTRUCTIVE) or world.settings.trust is Trust.NONE:
        return {}
    arguments = ("status", "--short", "--branch", "--untracked-files=all")
    try:
        status = await git(world.directory, world.env, *arguments, timeout=_GIT_SECONDS)
    except GitError:
        status = "unknown"
    return {"git_status": excerpt(status, 4_000)}
