"""Finding a directory's repository without running git, which must wait for trust."""

import os
from contextlib import suppress
from pathlib import Path

from roost.app.config.nesting import lineage

CONFIG_FOLDERS = (".roost", ".claude")


def checkout_of(directory: Path) -> Path | None:
    return next((d for d in lineage(directory) if os.path.exists(f"{d}/.git")), None)


def main_checkout_of(directory: Path) -> Path | None:
    """The repository's first checkout, which its linked worktrees share settings with."""
    checkout = checkout_of(directory)
    if checkout is None or not (link := checkout / ".git").is_file():
        return checkout
    try:
        git_folder = (checkout / link.read_text().removeprefix("gitdir:").strip()).resolve()
        back_link = (git_folder / (git_folder / "gitdir").read_text().strip()).resolve()
    except (OSError, ValueError):
        return checkout
    # Any folder can claim to be a worktree of a trusted repository; the repository must agree.
    common = git_folder.parent.parent
    return common.parent if back_link == link and common.name == ".git" else checkout


def project_folders(directory: Path) -> list[Path]:
    """Where a project's configuration may be, the nearest first.

    The main checkout is last, as a linked worktree lacks whatever was never committed.
    """
    top = checkout_of(directory) or directory
    folders = [folder for folder in lineage(directory) if folder.is_relative_to(top)]
    return list(dict.fromkeys([*folders, main_checkout_of(directory) or top]))


def checkouts_of(directory: Path) -> list[Path]:
    """Every worktree of the directory's repository, the main one first."""
    if not (main := main_checkout_of(directory)):
        return []
    linked = []
    for back_link in sorted(main.glob(".git/worktrees/*/gitdir")):
        with suppress(OSError, ValueError):
            linked.append((back_link.parent / back_link.read_text().strip()).resolve().parent)
    return [main, *linked]


def branch_of(directory: Path) -> str:
    """Empty outside a repository, and on a detached HEAD."""
    if not (checkout := checkout_of(directory)):
        return ""
    try:
        if (folder := checkout / ".git").is_file():
            folder = checkout / folder.read_text().removeprefix("gitdir:").strip()
        return (folder / "HEAD").read_text().partition("ref: refs/heads/")[2].strip()
    except (OSError, ValueError):
        return ""


def local_settings_root(directory: Path, home: Path) -> Path:
    root = main_checkout_of(directory)
    if root is None or root == home or root.stat().st_uid != os.getuid():
        return directory
    return root
