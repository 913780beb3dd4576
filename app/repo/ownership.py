"""Which worktrees are Roost's, and who is using one.

Roost marks a worktree that it makes with a file in that worktree's git folder. The mark goes when
the worktree does, so one that somebody later makes at the same path is never mistaken for it.
"""

import asyncio
import fcntl
import os
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil

from roost.app.config.errors import RoostError
from roost.app.config.files import replace_file, try_lock, unlock
from roost.app.config.launch import Launch
from roost.app.config.trust import trust_root
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.repository import Repository, follow

_MARK = "roost.json"
_USED = "roost.used"
_HOLDERS = "roost.holders"
_LOCK_REASON = "A Roost session is working here"
# Even looking at a path under these can mount it, or hang.
_NETWORK = ("//", "/net/", "/Network/")


class UnsafeWorktree(RoostError):
    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(f"{path} cannot be used as a worktree: {cause}. It was left as it is.")


async def mark(worktree: Worktree) -> Worktree:
    if worktree.git_folder:
        file = Path(worktree.git_folder, _MARK)
        await asyncio.to_thread(replace_file, file, msgspec.json.encode(worktree))
    return worktree


def marked(git_folder: Path) -> Worktree | None:
    """The worktree as Roost made it, unless it is somebody else's or has been moved."""
    with suppress(OSError, msgspec.DecodeError):
        worktree = msgspec.json.decode((git_folder / _MARK).read_bytes(), type=Worktree)
        if follow(git_folder / "gitdir").parent == Path(worktree.path):
            return worktree
    return None


def is_first_use(worktree: Worktree) -> bool:
    """True once for each worktree that Roost makes or restores."""
    if worktree.maker != "git" or not worktree.git_folder:
        return False
    with suppress(FileExistsError):
        Path(worktree.git_folder, _USED).touch(exist_ok=False)
        return True
    return False


def repository_of(worktree: Worktree, launch: Launch) -> Repository:
    assert worktree.git_folder
    return Repository.owning(Path(worktree.git_folder).parents[1], launch)


def refuse_network_path(path: str) -> None:
    if path.startswith(_NETWORK):
        raise UnsafeWorktree(path, "it is a network path")


async def examine(path: Path, origin: Path, launch: Launch) -> Worktree:
    """The worktree at `path`, if work there cannot end up in the checkout around `origin`."""
    refuse_network_path(str(path))
    path = path.resolve()
    if not path.is_dir():
        raise UnsafeWorktree(path, "it is not a folder")
    main = trust_root(origin).resolve()
    if main.is_relative_to(path):
        raise UnsafeWorktree(path, f"it contains the main checkout, {main}")
    if not os.path.lexists(path / ".git"):
        if path.is_relative_to(main) and (main / ".git").exists():
            raise UnsafeWorktree(path, "it has no .git, so git there acts on the main checkout")
        return Worktree(str(path), path.name, "user")
    return await identify(path, launch)


async def identify(path: Path, launch: Launch) -> Worktree:
    """The checkout at `path`, if its git metadata and its repository's agree."""
    checkout = Checkout.at(path, launch)
    try:
        top = Path(await checkout.git("rev-parse", "--show-toplevel"))
        git_folder = (await checkout.git_folder()).resolve()
        branch = await checkout.branch()
    except GitError as error:
        raise UnsafeWorktree(path, f"its git metadata cannot be read ({error})") from None
    if top == path and git_folder.is_relative_to(path):
        return Worktree(str(path), path.name, "user", branch=branch)
    repository = await Repository.of(checkout, launch)
    if top != path or repository.registered().get(path) != git_folder:
        raise UnsafeWorktree(path, "its git metadata leads to another checkout")
    return marked(git_folder) or Worktree(
        str(path),
        path.name,
        "user",
        branch=branch,
        repository=str(repository.main.path),
        git_folder=str(git_folder),
    )


class Hold:
    """A running agent's claim on a worktree. The OS ends it if the process dies.

    It also sets git's own lock, which is a file, so that `git worktree remove` refuses too.
    """

    def __init__(self, git_folder: Path) -> None:
        self._git_folder = git_folder
        self._descriptor = os.open(git_folder / _HOLDERS, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(self._descriptor, fcntl.LOCK_SH)
        # Whole or not at all: a lock without its reason would be taken for the user's.
        if _lock_reason(git_folder) is None:
            with suppress(OSError):
                (draft := git_folder / f"{_HOLDERS}.draft").write_text(_LOCK_REASON)
                draft.replace(git_folder / "locked")

    @classmethod
    def on(cls, worktree: Worktree) -> "Hold | None":
        folder = worktree.git_folder
        return cls(Path(folder)) if folder and worktree.maker != "user" else None

    def release(self) -> None:
        unlock(self._descriptor)
        free_stale_lock(self._git_folder)


def free_stale_lock(git_folder: Path) -> None:
    """Lift a lock that Roost set, if no session holds the worktree any longer."""
    with suppress(FileNotFoundError):
        if (probe := try_lock(git_folder / _HOLDERS, flags=0)) is None:
            return
        try:
            if _lock_reason(git_folder) == _LOCK_REASON:
                (git_folder / "locked").unlink()
        finally:
            unlock(probe)


def why_in_use(worktree: Worktree) -> str | None:
    """Blocks while it looks through the machine's processes."""
    if worktree.git_folder:
        free_stale_lock(git_folder := Path(worktree.git_folder))
        reason = _lock_reason(git_folder)
        if reason == _LOCK_REASON:
            return "another session is working in it"
        if reason is not None:
            return f"it is locked ({reason or 'see `git worktree unlock`'})"
    for process in psutil.process_iter(["cwd", "ppid", "name"]):
        directory, parent = process.info["cwd"], process.info["ppid"]
        # Roost's own children there are passing git calls and idle tool servers.
        if directory and parent != os.getpid() and Path(directory).is_relative_to(worktree.path):
            return f"the process {process.info['name']} (pid {process.pid}) is running in it"
    return None


def _lock_reason(git_folder: Path) -> str | None:
    with suppress(FileNotFoundError):
        return (git_folder / "locked").read_text(errors="replace").strip()
    return None
