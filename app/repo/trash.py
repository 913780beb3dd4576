"""Removed worktrees, and bringing them back.

Each is a folder `$ROOST_HOME/trash/<session>/worktrees/<time>/` with a `saved.json` that names its
snapshot, the `files/` that the snapshot could not hold, and the `modules/` of its submodules.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile, make_private_folder, replace_file
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import creation, leftovers, ownership, snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.repository import Repository

_MANIFEST = "saved.json"


class Commits(Struct, frozen=True):
    ref: str
    """Under `refs/roost/`. It holds all the others."""
    snapshot: str
    head: str | None
    staged: str | None
    checked_out: str | None
    """The branch that HEAD was on."""
    own_tip: str | None
    """Where the worktree's own branch was."""


class Saved(Struct, frozen=True, tag="worktree.saved.1"):
    worktree: Worktree
    files: list[str]
    commits: Commits | None = None


def folder_of(session: str, launch: Launch) -> Path:
    return launch.paths.trash / session / "worktrees"


def write(folder: Path, saved: Saved) -> None:
    # Not JSON's own strings, since a file's name need not be valid UTF-8.
    files = [os.fsencode(name).decode("latin-1") for name in saved.files]
    replace_file(
        make_private_folder(folder) / _MANIFEST, msgspec.json.encode(replace(saved, files=files))
    )


def _read(manifest: Path) -> Saved:
    try:
        saved = msgspec.json.decode(manifest.read_bytes(), type=Saved)
    except msgspec.DecodeError as error:
        raise BrokenFile(manifest, str(error)) from None
    return replace(saved, files=[os.fsdecode(name.encode("latin-1")) for name in saved.files])


def saved_worktrees(launch: Launch) -> dict[str, str]:
    """For each session, the path of the one that was removed last. Blocks."""
    paths = {}
    for manifest in sorted(launch.paths.trash.glob(f"*/worktrees/*/{_MANIFEST}")):
        with suppress(BrokenFile):
            paths[manifest.parents[2].name] = _read(manifest).worktree.path
    return paths


async def restore_worktrees(
    session: str,
    launch: Launch,
    on_move: Callable[[Worktree, Worktree], Awaitable[None]] | None = None,
) -> list[str]:
    """Bring back every worktree that was removed for a session, and say where each is."""
    said = []
    for manifest in sorted(folder_of(session, launch).glob(f"*/{_MANIFEST}"), reverse=True):
        folder, saved = manifest.parent, _read(manifest)
        try:
            worktree = await _restore(folder, saved, launch)
        except (RoostError, OSError) as error:
            ref = f" and {snapshots.REFS}/{saved.commits.ref}" if saved.commits else ""
            raise RoostError(
                f"Could not restore {saved.worktree.path}. {error} "
                f"Its work is still in {folder}{ref}."
            ) from None
        await asyncio.to_thread(leftovers.delete, folder)
        if on_move and worktree != saved.worktree:
            await on_move(saved.worktree, worktree)
        path = worktree.path
        moved = "" if path == saved.worktree.path else f", since {saved.worktree.path} is taken"
        said.append(f"Restored the worktree {path}{moved}.")
    return said


async def _restore(folder: Path, saved: Saved, launch: Launch) -> Worktree:
    async def is_taken(path: str) -> bool:
        return os.path.lexists(path)

    worktree = replace(saved.worktree, path=await _unused(saved.worktree.path, is_taken))
    if saved.commits:
        repository = ownership.repository_of(worktree, launch)
        async with repository.alone():
            worktree = await _check_out(repository, worktree, saved.commits, launch)
        assert worktree.git_folder
        await asyncio.to_thread(leftovers.move, ["modules"], folder, Path(worktree.git_folder))
    Path(worktree.path).mkdir(parents=True, exist_ok=True)
    await asyncio.to_thread(leftovers.move, saved.files, folder / "files", Path(worktree.path))
    return worktree


async def _check_out(
    repository: Repository, worktree: Worktree, commits: Commits, launch: Launch
) -> Worktree:
    main, head = repository.main, commits.head or commits.snapshot

    async def branch_at(name: str, tip: str) -> str:
        async def is_taken(name: str) -> bool:
            now = await main.commit_of(f"refs/heads/{name}")
            return now not in (None, tip) or bool(await repository.checkout_with(name))

        name = await _unused(name, is_taken)
        await main.git("update-ref", f"refs/heads/{name}", tip)
        return name

    branch = commits.checked_out and await branch_at(commits.checked_out, head)
    if commits.checked_out == worktree.branch:
        worktree = replace(worktree, branch=branch)
    elif worktree.branch and commits.own_tip:
        worktree = replace(worktree, branch=await branch_at(worktree.branch, commits.own_tip))
    if worktree.maker == "git":
        await creation.prepare_folder(Path(worktree.path), launch)
    settings = SettingsFiles(replace(launch, directory=str(main.path))).current().values.worktree
    worktree = await creation.add(repository, worktree, branch, head, launch, settings)
    checkout = Checkout.of(worktree, launch)
    changed = await snapshots.changes(checkout, head, commits.snapshot)
    await snapshots.restore(checkout, commits.snapshot, (change.path for change in changed))
    if commits.staged:
        await checkout.git("reset", "--quiet", commits.staged, "--", ".")
    return worktree


async def _unused(name: str, is_taken: Callable[[str], Awaitable[bool]]) -> str:
    candidate, numbers = name, count(2)
    while await is_taken(candidate):
        candidate = f"{name}-{next(numbers)}"
    return candidate
