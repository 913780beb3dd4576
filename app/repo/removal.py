"""The one way that a worktree is removed: everything in it is saved first."""

import asyncio
import logging
import os
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.text import counted, readable_name
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import furnishing, leftovers, ownership, snapshots, trash
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.trash import Commits, Saved

RemoveHook = Callable[[Path], Awaitable[None]]
"""Runs the WorktreeRemove hooks for a worktree that a hook made."""
_TREE_ENTRY = re.compile(rb"\d+ (\w+) \w+\t([^\0]+)")
_MOST_NAMED = 5
_REMOVED = ".removed-"
_MOST_FILES_WAITED_FOR = 2000
_deleter = ThreadPoolExecutor(1, thread_name_prefix="delete")
# A filter, such as one that strips a notebook's output, keeps part of a file out of every commit.
_FILTERED = (":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")


@dataclass
class Removal:
    worktree: Worktree
    session: str
    launch: Launch
    hook: RemoveHook | None = None

    def __post_init__(self) -> None:
        self._path = Path(self.worktree.path)
        self._time = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}"
        self._folder = trash.folder_of(self.session, self.launch) / self._time
        self._hook = self.hook if self.worktree.maker == "hook" else None

    async def of_checkout(self, *, is_untouched: bool = False) -> str:
        """Remove a git worktree and its branch, and say how to get them back.

        One that `is_untouched`, and has no ignored files either, leaves no trace.
        """
        repository = ownership.repository_of(self.worktree, self.launch)
        checkout = Checkout.of(self.worktree, self.launch)
        async with repository.alone():
            commits = await self._commit(checkout)
            held = await _held_by(checkout, commits.snapshot)
            held |= await furnishing.unchanged_copies(repository, self._path)
            held.add(".git")
            files = await asyncio.to_thread(leftovers.find, self._path, held)
            saved = Saved(self.worktree, files, commits)
            await self._set_aside_and_remove(saved, repository.main)
            await self._delete_remains(is_large=len(held) > _MOST_FILES_WAITED_FOR)
            if self.worktree.maker == "git" and commits.own_tip and self.worktree.branch:
                with suppress(GitError):  # It has been checked out somewhere else.
                    await repository.main.git("branch", "-D", self.worktree.branch)
        if is_untouched and not files and not await _differs(repository.main, commits):
            await snapshots.forget(repository.main, commits.ref)
            await asyncio.to_thread(leftovers.delete, self._folder)
            return self._logged(f"Removed the worktree {self._path}, which was unchanged.")
        return self._report(saved)

    async def of_folder(self) -> str:
        """Remove a worktree that is in no repository."""
        saved = Saved(self.worktree, await asyncio.to_thread(leftovers.find, self._path, set()))
        await self._set_aside_and_remove(saved, None)
        return self._report(saved)

    async def _commit(self, checkout: Checkout) -> Commits:
        branch, ref = self.worktree.branch, f"saved/{self.session[:8]}/{self._time}"
        own_tip = await checkout.commit_of(f"refs/heads/{branch}") if branch else None
        head, staged = await checkout.commit_of("HEAD"), await snapshots.staged_tree(checkout)
        if staged and head and staged == await checkout.git("rev-parse", "HEAD^{tree}"):
            staged = None
        staged = staged and await snapshots.commit_tree(checkout, staged, [head], "Staged")
        taken = await snapshots.take(checkout, ref, also_holding=[*filter(None, (own_tip, staged))])
        return Commits(ref, taken.commit, head, staged, await checkout.branch(), own_tip)

    async def _set_aside_and_remove(self, saved: Saved, main: Checkout | None) -> None:
        """On any failure the worktree is as it was."""
        files, git_folder = self._folder / "files", Path(self.worktree.git_folder or "")
        modules = ["modules"] if main else []
        # A hook may need the files, to undo whatever made them.
        set_aside = leftovers.copy if self._hook else leftovers.move
        await asyncio.to_thread(trash.write, self._folder, saved)
        try:
            await asyncio.to_thread(set_aside, saved.files, self._path, files)
            await asyncio.to_thread(leftovers.move, modules, git_folder, self._folder)
            if self._hook:
                await self._hook(self._path)
            elif not main:
                await asyncio.to_thread(leftovers.delete, self._path)
            if main and self._path.exists():
                await self._remove_with_git(main)
        except (RoostError, OSError):
            await asyncio.to_thread(leftovers.put_back, saved.files, files, self._path)
            await asyncio.to_thread(leftovers.put_back, modules, self._folder, git_folder)
            await asyncio.to_thread(leftovers.delete, self._folder)
            raise

    async def _remove_with_git(self, main: Checkout) -> None:
        # Git would give up half way at a read-only folder. A rename happens whole or not at all.
        doomed = self._path.rename(self._path.with_name(f".removing-{os.urandom(6).hex()}"))
        try:
            await main.git("worktree", "remove", "--force", str(self._path))
        except GitError:
            doomed.rename(self._path)
            raise
        doomed.rename(doomed.with_name(_REMOVED + os.urandom(6).hex()))

    async def _delete_remains(self, *, is_large: bool) -> None:
        """With those of any earlier removal that the worker did not live to finish."""
        for remains in list(self._path.parent.glob(_REMOVED + "[0-9a-f]" * 12)):
            if is_large:
                _deleter.submit(leftovers.delete, remains)
            else:
                await asyncio.to_thread(leftovers.delete, remains)

    def _report(self, saved: Saved) -> str:
        said = [f"Removed the worktree {self._path}."]
        if saved.commits:
            said.append(f"Its work is saved as {snapshots.REFS}/{saved.commits.ref}.")
        if names := [readable_name(name) for name in saved.files]:
            if len(names) > _MOST_NAMED:
                names[_MOST_NAMED:] = [counted(len(names) - _MOST_NAMED, "other")]
            said.append(f"Moved to the trash: {', '.join(names)}.")
        said.append(f"To bring it back: roost restore {self.session[:8]}")
        return self._logged(" ".join(said))

    def _logged(self, message: str) -> str:
        logging.info("Session %s: %s", self.session, message)
        return message


async def _held_by(checkout: Checkout, snapshot: str) -> set[str]:
    """The files that a snapshot has whole, and its folders with a slash after them."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *_FILTERED)
    entries, filtered = await asyncio.gather(
        checkout.raw("ls-tree", "-r", "-t", "-z", snapshot), checkout.fields(*listing)
    )

    def held() -> set[str]:
        found = (entry.groups() for entry in _TREE_ENTRY.finditer(entries))
        names = {
            os.fsdecode(name) + ("/" if kind == b"tree" else "")
            for kind, name in found
            if kind != b"commit"
        }
        names.difference_update(filtered)
        return names

    return await asyncio.to_thread(held)


async def _differs(main: Checkout, commits: Commits) -> bool:
    """`git status` misses edits to files that are marked as unchanged; a snapshot does not."""
    return not commits.head or bool(await snapshots.changes(main, commits.head, commits.snapshot))
