"""Which folders the user has vouched for."""

from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from roost.app.config.files import (
    LARGEST_STATE,
    BrokenFile,
    Stamp,
    editing_object,
    read_object,
    stamp,
)
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.project import main_checkout_of

TRUSTED = "hasTrustDialogAccepted"
OUTSIDE_IMPORTS = "hasClaudeMdExternalIncludesApproved"


class Trust(IntEnum):
    NONE = 0
    INHERITED = 1
    """A parent folder is trusted: enough to work here, but not to use what this folder grants."""
    FULL = 2


def trust_root(directory: Path) -> Path:
    return main_checkout_of(directory) or directory


def is_part_of(directory: Path, project: Path) -> bool:
    """A repository's subfolders and worktrees are part of it. Other projects inside it are not."""
    return project in (directory, trust_root(directory))


def trust_of(launch: Launch) -> Trust:
    directory, paths = Path(launch.directory), launch.paths
    repository = main_checkout_of(directory)
    root = repository or directory
    if launch.trusted_once == str(root) or decision(paths, root, TRUSTED):
        return Trust.FULL
    if not repository and any(decision(paths, parent, TRUSTED) for parent in root.parents):
        return Trust.INHERITED
    return Trust.NONE


def refuse_links(launch: Launch, *files: Path) -> None:
    """Before writing in a project, whose link could lead to any of the user's files."""
    for file in files:
        if (file.is_symlink() or file.parent.is_symlink()) and trust_of(launch) < Trust.FULL:
            raise BrokenFile(file, "Roost writes through no link in a folder that is not trusted")


def decision(paths: Paths, root: Path, key: str) -> bool | None:
    """What the user decided about a project, here or in Claude Code; None if never asked."""
    own = _decisions(paths.state, stamp(paths.state)).get((str(root), key))
    if own is not None:
        return own
    try:
        # Claude Code stores False before it has asked, so only its True is an answer.
        claude = _decisions(paths.claude_state, stamp(paths.claude_state))
    except BrokenFile:
        return None
    return claude.get((str(root), key)) or None


def record_decision(paths: Paths, root: Path, key: str, value: bool) -> None:
    with editing_object(paths.state) as state:
        state.setdefault("projects", {}).setdefault(str(root), {})[key] = value


@lru_cache(maxsize=4)
def _decisions(path: Path, _stamp: Stamp | None) -> dict[tuple[str, str], bool]:
    projects: Any = read_object(path, LARGEST_STATE).get("projects", {})
    if not isinstance(projects, dict):
        raise BrokenFile(path, '"projects" must be an object')
    return {
        (root, key): entry[key] is True
        for root, entry in projects.items()
        for key in (TRUSTED, OUTSIDE_IMPORTS)
        if isinstance(entry, dict) and key in entry
    }
