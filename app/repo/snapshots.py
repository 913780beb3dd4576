"""A whole working tree as a commit, for delete, rewind, diffs and the conflict radar.

A snapshot is built in a copy of the index and held by a ref under `refs/roost/`. The user's index,
branch and stash, which all worktrees share, are never touched.
"""

import asyncio
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from roost.app.config.files import MIB
from roost.app.repo.checkout import Checkout, nul_separated
from roost.app.repo.git import GitError
from roost.app.repo.scratch_index import scratch_folder, scratch_index

REFS = "refs/roost"
LARGEST_UNTRACKED = 10 * MIB
"""For snapshots that are taken often, where a stray download would be stored again and again."""
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Roost"), ("EMAIL", "roost@localhost"))
}
_MARKED = re.compile(rb"\0[hsS] ([^\0]+)")
SUBMODULE_MODE = "160000"
Kind = Literal["added", "changed", "deleted"]
_KINDS: dict[str, Kind] = {"A": "added", "D": "deleted"}


class Snapshot(Struct, frozen=True):
    commit: str
    """On top of `head`, with every tracked and untracked file that git does not ignore."""
    tree: str
    """Equal for equal contents, which `commit` is not."""
    head: str | None
    too_large: tuple[str, ...] = ()
    repositories: tuple[str, ...] = ()
    """Untracked repositories inside the tree, which a commit cannot hold."""


class Change(Struct, frozen=True):
    path: str
    """From the top of the checkout."""
    kind: Kind


async def take(
    checkout: Checkout,
    ref: str | None = None,
    *,
    largest_untracked: int | None = None,
    also_holding: Sequence[str] = (),
) -> Snapshot:
    """Without a `ref`, such as `rewind/<session>/<n>`, git may drop it after two weeks."""
    head = await checkout.commit_of("HEAD")
    async with scratch_index(checkout) as scratch:
        await _reveal_hidden_edits(scratch)
        await scratch.git("add", "--update")
        untracked = await scratch.fields("ls-files", "-z", "--others", "--exclude-standard")
        repositories = [name.removesuffix("/") for name in untracked if name.endswith("/")]
        files = {name for name in untracked if not name.endswith("/")}
        too_large = await asyncio.to_thread(_larger_than, largest_untracked, checkout.path, files)
        await _update_index(scratch, sorted(files - too_large), "--add", "--remove", "--replace")
        tree = await scratch.git("write-tree")
    commit = await commit_tree(checkout, tree, [head, *also_holding], "Snapshot by Roost")
    if ref:
        await checkout.git("update-ref", f"{REFS}/{ref}", commit)
    return Snapshot(commit, tree, head, tuple(sorted(too_large)), tuple(repositories))


async def staged_tree(checkout: Checkout) -> str | None:
    """What is staged, which may be in neither HEAD nor the files. None during a conflict."""
    async with scratch_index(checkout) as scratch:
        with suppress(GitError):
            return await scratch.git("write-tree")
    return None


async def commit_tree(
    checkout: Checkout, tree: str, parents: Iterable[str | None], message: str
) -> str:
    """A commit of Roost's own, which needs no identity or signing key of the user's."""
    flags = [part for parent in dict.fromkeys(parents) if parent for part in ("-p", parent)]
    command = ("commit-tree", "--no-gpg-sign", "-m", message, *flags, tree)
    return await checkout.with_env(**_IDENTITY).git(*command)


async def changes(checkout: Checkout, old: str, new: str) -> list[Change]:
    """The files that differ between two commits or trees. A rename is a delete and an add."""
    fields = await checkout.fields("diff-tree", "-r", "-z", "--no-renames", old, new)
    return [
        Change(path, _KINDS.get(facts[-1], "changed"))
        for facts, path in zip(fields[::2], fields[1::2], strict=True)
        if SUBMODULE_MODE not in facts.removeprefix(":").split()[:2]
    ]


async def read(checkout: Checkout, commit: str, path: str) -> bytes | None:
    """A file as checking it out would write it; None if `commit` has no such file."""
    entry = await checkout.with_env(GIT_LITERAL_PATHSPECS="1").git("ls-tree", commit, "--", path)
    if entry.split()[1:2] != ["blob"]:
        return None
    return await checkout.raw("cat-file", "--filters", f"{commit}:{path}")


async def restore(checkout: Checkout, commit: str, paths: Iterable[str]) -> None:
    """Make these files what they are in `commit`, deleting those that it lacks."""
    wanted = set(paths)
    async with scratch_index(checkout) as scratch:
        await scratch.git("read-tree", "--empty")
        await scratch.git("read-tree", commit)
        held = wanted.intersection(await scratch.fields("ls-files", "-z"))
        await asyncio.to_thread(_delete, checkout.path, wanted - held)
        private = await asyncio.to_thread(_private_modes, checkout.path, held)
        await scratch.git("checkout-index", "--force", "-z", "--stdin", stdin=nul_separated(held))
        await asyncio.to_thread(_narrow_modes, private)


async def ignored_in(checkout: Checkout, commit: str, paths: Collection[str]) -> set[str]:
    """Those that `commit` ignores, so that its lacking them does not show that they were absent."""
    if not paths:
        return set()
    listing = await checkout.raw("ls-tree", "-r", "-z", "--name-only", commit)

    def ignore_files_above() -> list[str]:
        above = {folder for path in paths for folder in PurePosixPath(path).parents}
        names = (os.fsdecode(name) for name in listing.split(b"\0") if name.endswith(b".gitignore"))
        return [name for name in names if PurePosixPath(name).parent in above]

    git_folder = str(await checkout.git_folder())
    async with scratch_folder() as folder:
        then = replace(checkout, path=folder)
        then = then.with_env(GIT_DIR=git_folder, GIT_WORK_TREE=str(folder))
        for name in await asyncio.to_thread(ignore_files_above):
            (then.path / name).parent.mkdir(parents=True, exist_ok=True)
            (then.path / name).write_bytes(await read(checkout, commit, name) or b"")
        # The dot keeps a name that starts with a colon from being read as a pattern.
        found = await then.ignored((f"./{path}" for path in paths), "--no-index")
    return {path.removeprefix("./") for path in found}


async def forget(checkout: Checkout, ref: str) -> None:
    """Let go of the snapshot at `ref`, or of all those under it."""
    commands = await checkout.raw("for-each-ref", "--format=delete %(refname)", f"{REFS}/{ref}")
    await checkout.git("update-ref", "--stdin", stdin=commands)


async def _reveal_hidden_edits(scratch: Checkout) -> None:
    """Git does not look at files marked assume-unchanged or skip-worktree."""
    entries = await scratch.raw("ls-files", "-z", "-v")

    def present_and_marked() -> list[str]:
        marked = map(os.fsdecode, _MARKED.findall(b"\0" + entries))
        return [name for name in marked if os.path.lexists(scratch.path / name)]

    names = await asyncio.to_thread(present_and_marked)
    await _update_index(scratch, names, "--no-assume-unchanged")
    await _update_index(scratch, names, "--no-skip-worktree")


async def _update_index(scratch: Checkout, names: Sequence[str], *flags: str) -> None:
    if names:
        await scratch.git("update-index", *flags, "-z", "--stdin", stdin=nul_separated(names))


def _larger_than(limit: int | None, top: Path, names: set[str]) -> set[str]:
    def size(name: str) -> int:
        with suppress(FileNotFoundError):
            return (top / name).lstat().st_size
        return 0

    return set() if limit is None else {name for name in names if size(name) > limit}


def _private_modes(top: Path, names: set[str]) -> dict[Path, int]:
    """Git makes each file anew, as open to others as the umask allows."""
    modes = {}
    for path in (top / name for name in names):
        with suppress(OSError):
            if not (mode := path.lstat().st_mode) & 0o004:
                modes[path] = 0o700 | mode & 0o077
    return modes


def _narrow_modes(modes: dict[Path, int]) -> None:
    for path, most in modes.items():
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & most)


def _delete(top: Path, names: set[str]) -> None:
    top = top.resolve()
    for path in (top / name for name in names):
        # Behind a link is somebody else's file.
        if path.parent.resolve() != path.parent:
            continue
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        with suppress(OSError):
            for folder in path.relative_to(top).parents[:-1]:
                (top / folder).rmdir()
