"""What a worktree holds that exists nowhere else. Git is asked each time; nothing is remembered."""

from contextlib import suppress
from dataclasses import dataclass

from roost.app.config.launch import Launch
from roost.app.protocol.text import counted
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import snapshots
from roost.app.repo.bases import default_branch
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError


@dataclass(frozen=True)
class Work:
    changed_files: int
    unpushed_commits: int
    unpushed_tip: str | None
    has_moved: bool
    """HEAD or the branch is no longer where the worktree started."""

    @property
    def is_at_risk(self) -> bool:
        return bool(self.changed_files or self.unpushed_commits)

    @property
    def is_untouched(self) -> bool:
        return not (self.changed_files or self.has_moved)

    def __str__(self) -> str:
        amounts = (
            (self.changed_files, "uncommitted file"),
            (self.unpushed_commits, "unpushed commit"),
        )
        said = " and ".join(counted(count, what) for count, what in amounts if count)
        return said or "no uncommitted or unpushed work"


async def work_in(worktree: Worktree, launch: Launch) -> Work:
    checkout = Checkout.of(worktree, launch)
    flags = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    changed = await checkout.fields("status", *flags, "--ignore-submodules=none")
    tips = await tips_of(worktree, checkout)
    bases = await _bases_of(worktree, checkout)
    safe = ("--not", "--remotes", *bases, *filter(None, [worktree.base]))
    unpushed: dict[str, list[str]] = {}
    for tip in tips:
        commits = (await checkout.git("rev-list", "--ignore-missing", tip, *safe)).split()
        if commits and not any([await has_landed(checkout, tip, base) for base in bases]):
            unpushed[tip] = commits
    return Work(
        len(changed),
        len({commit for commits in unpushed.values() for commit in commits}),
        next(iter(unpushed), None),
        has_moved=tips != [worktree.base],
    )


async def tips_of(worktree: Worktree, checkout: Checkout) -> list[str]:
    """HEAD, and the worktree's own branch if the session has left it."""
    names = ["HEAD", *([f"refs/heads/{worktree.branch}"] if worktree.branch else [])]
    return list(dict.fromkeys(filter(None, [await checkout.commit_of(name) for name in names])))


async def has_landed(checkout: Checkout, tip: str, base: str) -> bool:
    """Whether `base` has the content of `tip`, though it was squashed or rebased on the way."""
    if not (fork := await checkout.ask("merge-base", base, tip)):
        return False
    # This fails on a conflict, and on a git older than 2.38.
    with suppress(GitError):
        merged = await checkout.git("merge-tree", "--write-tree", base, tip)
        if merged == await checkout.git("rev-parse", f"{base}^{{tree}}"):
            return True
    # The base may have changed those lines again since, so look for the patches in its history.
    squashed = await snapshots.commit_tree(checkout, f"{tip}^{{tree}}", [fork], "Squashed")
    if (await checkout.git("cherry", base, squashed)).startswith("-"):
        return True
    merges = await checkout.git("rev-list", "--merges", f"{base}..{tip}")
    return not merges and "+" not in await checkout.git("cherry", base, tip)


async def _bases_of(worktree: Worktree, checkout: Checkout) -> list[str]:
    branches = {worktree.base_branch, await default_branch(checkout), "main", "master"}
    refs = [
        f"refs/{place}/{branch}"
        for branch in branches - {None, worktree.branch}
        for place in ("heads", "remotes/origin")
    ]
    listing = await checkout.git("for-each-ref", "--format=%(objectname) %(refname)", *refs)
    found = (line.split(" ", 1) for line in listing.splitlines())
    return list({commit for commit, ref in found if ref in refs})
