"""A working tree, and git run at its top."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from roost.app.config.launch import Launch
from roost.app.config.project import checkout_of
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo.git import GitError, git_bytes

# Set when Roost is started from a git hook or alias; they would aim git at another tree.
_REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}


@dataclass(frozen=True)
class Checkout:
    path: Path
    env: Mapping[str, str] = field(repr=False)
    umask: int = -1
    options: tuple[str, ...] = ()

    @classmethod
    def at(cls, path: Path, launch: Launch) -> "Checkout":
        env = {name: value for name, value in launch.env.items() if name not in _REDIRECTS}
        return cls(path, env, launch.umask)

    @classmethod
    def around(cls, directory: Path, launch: Launch) -> "Checkout | None":
        """The checkout that holds `directory`, if it is in one."""
        top = checkout_of(directory)
        return cls.at(top, launch) if top else None

    @classmethod
    def of(cls, worktree: Worktree, launch: Launch) -> "Checkout":
        """A session's worktree, whatever its `.git` file has come to say."""
        checkout = cls.at(Path(worktree.path), launch)
        if not worktree.git_folder:
            return checkout
        return checkout.with_env(GIT_DIR=worktree.git_folder, GIT_WORK_TREE=worktree.path)

    def with_env(self, **variables: str) -> "Checkout":
        return replace(self, env={**self.env, **variables})

    def with_config(self, *settings: str) -> "Checkout":
        added = (part for setting in settings for part in ("-c", setting))
        return replace(self, options=(*self.options, *added))

    async def raw(self, *arguments: str, stdin: bytes | None = None, timeout: float = 600) -> bytes:
        return await git_bytes(
            self.path,
            self.env,
            arguments,
            options=self.options,
            stdin=stdin,
            umask=self.umask,
            timeout=timeout,
        )

    async def git(self, *arguments: str, stdin: bytes | None = None, timeout: float = 600) -> str:
        output = await self.raw(*arguments, stdin=stdin, timeout=timeout)
        return os.fsdecode(output).removesuffix("\n")

    async def fields(self, *arguments: str, stdin: bytes | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(await self.raw(*arguments, stdin=stdin)).split("\0")[:-1]

    async def ask(self, *arguments: str) -> str | None:
        """The output of a command that says no by exiting with 1. Other failures are raised."""
        try:
            return await self.git(*arguments)
        except GitError as error:
            if error.status != 1:
                raise
            return None

    async def commit_of(self, revision: str) -> str | None:
        return await self.ask("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")

    async def branch(self) -> str | None:
        """None on a detached HEAD."""
        ref = await self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    async def is_ancestor(self, commit: str, of: str) -> bool:
        return await self.ask("merge-base", "--is-ancestor", commit, of) is not None

    async def ignored(self, names: Iterable[str], *flags: str) -> list[str]:
        asked = nul_separated(names)
        try:
            return await self.fields("check-ignore", *flags, "-z", "--stdin", stdin=asked)
        except GitError as error:
            if error.status != 1:
                raise
            return []

    async def git_folder(self) -> Path:
        if named := self.env.get("GIT_DIR"):
            return Path(named)
        return Path(await self.git("rev-parse", "--absolute-git-dir"))

    async def common_folder(self) -> Path:
        """The git folder that all the repository's worktrees share."""
        return (self.path / await self.git("rev-parse", "--git-common-dir")).resolve()


def nul_separated(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
