"""What a repository's worktrees share."""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from roost.app.config.launch import Launch
from roost.app.repo.checkout import Checkout

_RETRY_SECONDS = 0.02


@dataclass(frozen=True)
class Repository:
    main: Checkout
    """The first checkout, or the git folder itself if there is none."""
    git_folder: Path

    @classmethod
    async def of(cls, checkout: Checkout, launch: Launch) -> "Repository":
        common = await checkout.common_folder()
        if (await checkout.git_folder()).resolve() == common:
            return cls(checkout, common)
        return cls.owning(common, launch)

    @classmethod
    def owning(cls, git_folder: Path, launch: Launch) -> "Repository":
        main = git_folder.parent if git_folder.name == ".git" else git_folder
        return cls(Checkout.at(main, launch), git_folder)

    @property
    def worktrees_folder(self) -> Path:
        return self.main.path / ".roost/worktrees"

    def registered(self) -> dict[Path, Path]:
        """Each linked worktree's git folder, by the worktree's path."""
        found = {}
        for pointer in self.git_folder.glob("worktrees/*/gitdir"):
            with suppress(OSError):
                found[follow(pointer).parent] = pointer.parent
        return found

    async def checkout_with(self, branch: str) -> Path | None:
        """Where `branch` is checked out."""
        ref = f"refs/heads/{branch}"
        path = await self.main.git("for-each-ref", "--format=%(worktreepath)", ref)
        return Path(path) if path else None

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        """Git cannot add or remove two worktrees at once, whichever processes ask."""
        async with holding_lock(self.git_folder):
            yield


@asynccontextmanager
async def holding_lock(folder: Path) -> AsyncIterator[None]:
    lock = os.open(folder, os.O_RDONLY)
    try:
        while True:
            # Waiting in a thread could not be interrupted, and many waiters would use them all up.
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(_RETRY_SECONDS)
        yield
    finally:
        os.close(lock)


def is_linked(top: Path) -> bool:
    """Whether a checkout is a linked worktree. A submodule's `.git` is a file too."""
    with suppress(OSError):
        return (follow(top / ".git") / "commondir").exists()
    return False


def follow(pointer: Path) -> Path:
    """The path in one of the files with which a worktree and its git folder name each other."""
    target = os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return (pointer.parent / target).resolve()
