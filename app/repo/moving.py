"""Moving a checked-out branch. If any file of the user's is in the way, nothing changes."""

import asyncio
import os
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from roost.app.config.errors import RoostError
from roost.app.protocol.text import readable_name
from roost.app.repo import snapshots
from roost.app.repo.checkout import Checkout, nul_separated
from roost.app.repo.git import GitError

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_CAREFULLY = ("--quiet", "--no-overwrite-ignore")


class InTheWay(RoostError):
    def __init__(self, checkout: Checkout, names: Iterable[str]) -> None:
        super().__init__(
            f"Your own {', '.join(map(readable_name, names))} would be overwritten in "
            f"{checkout.path}. Commit, stash or move that first."
        )


async def fast_forward(checkout: Checkout, commit: str) -> None:
    await _move(
        checkout, commit, "merge", *_CAREFULLY, "--ff-only", "--no-autostash", "--no-squash"
    )


async def set_branch(checkout: Checkout, branch: str, commit: str) -> None:
    await _move(checkout, commit, "checkout", *_CAREFULLY, "-B", branch)


async def is_mid_merge(checkout: Checkout) -> bool:
    folder = await checkout.git_folder()
    is_marked = any((folder / name).exists() for name in _UNFINISHED)
    return is_marked or bool(await checkout.git("ls-files", "-u"))


async def partly_held(checkout: Checkout, commit: str, names: Collection[str]) -> list[str]:
    """Those that a filter, such as one that strips a notebook's output, hides a part of."""
    facts = await checkout.fields(
        "check-attr", "-z", "--stdin", "filter", stdin=nul_separated(names)
    )
    found = []
    for name, kind in zip(facts[::3], facts[2::3], strict=True):
        path = checkout.path / name
        if kind not in ("unspecified", "unset", "lfs") and path.is_file() and not path.is_symlink():
            content = await asyncio.to_thread(path.read_bytes)
            if content != await snapshots.read(checkout, commit, name):
                found.append(name)
    return found


async def _move(checkout: Checkout, commit: str, *command: str) -> None:
    # A checkout would forget what was being merged.
    if await is_mid_merge(checkout):
        raise RoostError(f"A merge or rebase is unfinished in {checkout.path}. Finish that first.")
    if names := await _overlooked_by_git(checkout, commit):
        raise InTheWay(checkout, names)
    try:
        await checkout.git(*command, commit)
    except GitError as error:
        # In every language, git indents the files that it is protecting.
        if names := [line[1:] for line in str(error).split("\n") if line.startswith("\t")]:
            raise InTheWay(checkout, names) from None
        raise


async def _overlooked_by_git(checkout: Checkout, commit: str) -> list[str]:
    """Staged files in a folder that becomes a file, links in place of folders, filtered parts."""
    changed = {change.path for change in await snapshots.changes(checkout, "HEAD", commit)}
    staged = await checkout.fields("diff-index", "--cached", "--name-only", "-z", "HEAD")
    buried = [name for name in staged if _folders_of([name]) & changed]
    links = await asyncio.to_thread(_links, checkout.path, _folders_of(changed) - changed)
    return sorted({*buried, *links, *await partly_held(checkout, "HEAD", changed)})


def _folders_of(names: Iterable[str]) -> set[str]:
    return {str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]}


def _links(top: Path, names: set[str]) -> list[str]:
    return [name for name in names if os.path.islink(top / name)]
