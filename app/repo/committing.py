"""Making a session's work into commits that hold all of it, and nothing that was never shown."""

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.units import size_label
from roost.app.protocol.text import readable_name
from roost.app.repo import moving, snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.snapshots import LARGEST_UNTRACKED, SUBMODULE_MODE


class NeedsFixing(RoostError):
    """The work itself is at fault, so its session is the one to tell."""


async def commit_everything(checkout: Checkout, message: str) -> str:
    if await moving.is_mid_merge(checkout):
        raise NeedsFixing("A merge or rebase is unfinished in its worktree.")
    taken = await snapshots.take(checkout, largest_untracked=LARGEST_UNTRACKED)
    _refuse(taken.repositories, "is a repository of its own, and is not ignored.")
    _refuse(
        taken.too_large,
        f"is over {size_label(LARGEST_UNTRACKED)}, so no diff showed it. Add, ignore or delete it.",
    )
    await checkout.git("add", "--all")
    edited = await _submodules_in(checkout, "diff-files", "--ignore-submodules=untracked")
    _refuse(tuple(edited), "is a submodule with uncommitted changes, which would be left behind.")
    if await checkout.ask("diff-index", "--cached", "--quiet", "HEAD") is None:
        await checkout.git("commit", "--quiet", "--cleanup=whitespace", "--message", message)
    return await checkout.git("rev-parse", "HEAD")


async def require_pushed_submodules(checkout: Checkout, base: str, launch: Launch) -> None:
    """A worktree has its own clone of each, which goes when the worktree does."""
    fork = await checkout.ask("merge-base", base, "HEAD") or base
    moved = await _submodules_in(
        checkout, "diff-tree", "-r", "--ignore-submodules=none", fork, "HEAD"
    )
    for name, commit in moved.items():
        own = Checkout.at(checkout.path / name, launch)
        listing = ("rev-list", "-1", "--ignore-missing", commit, "--not", "--remotes")
        if (own.path / ".git").exists() and await own.git(*listing):
            raise RoostError(
                f"The submodule {readable_name(name)} is at a commit that only its worktree has. "
                f"Push that first, from {own.path}."
            )


async def _submodules_in(checkout: Checkout, command: str, *arguments: str) -> dict[str, str]:
    """The new commit of each submodule that a diff lists."""
    fields = await checkout.fields(command, "-z", "--no-renames", *arguments)
    entries = zip(fields[1::2], map(str.split, fields[::2]), strict=True)
    return {name: facts[3] for name, facts in entries if facts[1] == SUBMODULE_MODE}


def _refuse(names: tuple[str, ...], why: str) -> None:
    if names:
        raise NeedsFixing(f"{', '.join(map(readable_name, names))} {why}")
