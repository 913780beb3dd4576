"""Filling a new worktree: its checkout, and the ignored files that it needs to run."""

import asyncio
import filecmp
import os
import re
import shutil
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.schema import Worktrees
from roost.app.repo.checkout import Checkout
from roost.app.repo.repository import Repository

_INCLUDE = ".worktreeinclude"


async def check_out(worktree: Checkout, settings: Worktrees) -> None:
    if paths := settings.sparse_paths:
        await worktree.git("sparse-checkout", "set", "--cone", "--", *paths)
    await worktree.with_config("checkout.workers=0").git("reset", "--quiet", "--hard")


async def check_out_for_merging(worktree: Checkout) -> Checkout:
    """Git merges without the files, which take minutes to write in a large repository."""
    patterns = await worktree.git_folder() / "info/sparse-checkout"
    patterns.parent.mkdir(exist_ok=True)
    patterns.write_text(".gitattributes\n")
    # `git sparse-checkout` would change the repository's own configuration.
    sparse = worktree.with_config("core.sparseCheckout=true", "core.sparseCheckoutCone=false")
    await sparse.git("reset", "--quiet", "--hard")
    return sparse


async def add_ignored_files(repository: Repository, worktree: Path, settings: Worktrees) -> None:
    """Nothing that the worktree already has is replaced."""
    for name in settings.symlink_directories:
        await _link(repository, worktree, Path(name))
    names = await _included(repository.main)
    await asyncio.to_thread(_copy, repository.main.path, worktree, names)


async def unchanged_copies(repository: Repository, worktree: Path) -> set[str]:
    source, names = repository.main.path, await _included(repository.main)
    same, _, _ = await asyncio.to_thread(filecmp.cmpfiles, source, worktree, names, shallow=False)
    return set(same)


async def _included(main: Checkout) -> list[str]:
    if not (main.path / _INCLUDE).is_file():
        return []
    listing = ("ls-files", "-z", "--others", "--ignored", f"--exclude-from={_INCLUDE}")
    matching = await main.fields(*listing, "--", ":(exclude).roost/worktrees")
    return await main.ignored(name for name in matching if not name.endswith("/"))


def _copy(source: Path, worktree: Path, names: list[str]) -> None:
    for name in names:
        if _make_room(worktree / name):
            shutil.copy2(source / name, worktree / name, follow_symlinks=False)


async def _link(repository: Repository, worktree: Path, name: Path) -> None:
    if name.is_absolute() or ".." in name.parts:
        raise RoostError(f"worktree.symlinkDirectories: {name} is not inside the repository.")
    source = repository.main.path / name
    if not source.is_dir() or not _make_room(worktree / name):
        return
    (worktree / name).symlink_to(source)
    # A pattern such as `node_modules/` does not match a link, which would then get committed.
    if await repository.main.ignored([str(name)]):
        exclude = repository.git_folder / "info/exclude"
        pattern = os.fsencode("/" + re.sub(r"[][*?\\]", r"\\\g<0>", str(name)))
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("a+b") as file:
            file.seek(0)
            if pattern not in file.read().splitlines():
                file.write(b"\n" + pattern + b"\n")


def _make_room(path: Path) -> bool:
    """False if something is there, or if a link would lead the write out of the worktree."""
    if os.path.lexists(path) or path.parent.resolve() != path.parent:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    return True
