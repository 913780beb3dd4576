"""Making a worktree, or reopening the one that has the name."""

import asyncio
import logging
import os
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.files import make_folders, replace_file
from roost.app.config.launch import Launch
from roost.app.config.schema import Worktrees
from roost.app.protocol.topics.worktrees import Purpose, Worktree
from roost.app.repo import bases, furnishing, ownership
from roost.app.repo.bases import Base
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.repository import Repository, follow
from roost.app.repo.work import work_in

_NAME = re.compile(r"(?!.*\.\.|.*\.(lock)?$)\w[\w.+-]{0,63}")
_UNDER_WAY = "roost-making.json"
"""In the repository's git folder, for as long as a worktree is being made."""
_MOODS = ("bold", "brisk", "calm", "keen", "merry", "nimble", "quiet", "shy", "swift", "wise")
_BIRDS = ("crane", "finch", "heron", "kite", "lark", "owl", "raven", "robin", "tern", "wren")


def generated_name() -> str:
    return f"{secrets.choice(_MOODS)}-{secrets.choice(_BIRDS)}-{secrets.token_hex(2)}"


async def open_worktree(
    directory: Path, name: str, purpose: Purpose, session: str, launch: Launch, settings: Worktrees
) -> Worktree:
    """`name` may be a pull request, or empty. Only one that was asked for is ever reopened."""
    if not (checkout := Checkout.around(directory.resolve(), launch)):
        raise RoostError(f"{directory} is not in a git repository, so it cannot have a worktree.")
    number = bases.pull_request_in(name)
    if number:
        folder_name = f"pr-{number}"
    elif name:
        folder_name = _checked(name)
    else:
        folder_name = generated_name()
    if name and purpose != "asked":
        folder_name += f"-{secrets.token_hex(3)}"
    repository = await Repository.of(checkout, launch)
    path = repository.worktrees_folder / folder_name

    async def find_base() -> Base:
        if number:
            return await bases.pull_request(repository, number)
        if settings.base_ref == "head":
            return await bases.head_of(checkout)
        return await bases.fresh(repository, checkout)

    async with repository.alone():
        await prepare_folder(path, launch)
        await _finish_last(repository, launch, settings)
        if path.exists():
            worktree = await ownership.examine(path, directory, launch)
            if (
                worktree.is_pull_request
                or settings.base_ref == "head"
                or not await _is_spent(worktree, launch)
            ):
                return worktree
            return await _reset(worktree, await find_base(), launch)
        base = await find_base()
        worktree = Worktree(
            str(path),
            folder_name,
            "git",
            purpose,
            session,
            branch=f"worktree-{folder_name}",
            base=base.commit,
            base_branch=base.branch,
        )
        return await add(repository, worktree, worktree.branch, base.commit, launch, settings)


async def prepare_folder(path: Path, launch: Launch) -> None:
    for step in (path.parents[1], path.parent, path):
        if step.is_symlink():
            raise RoostError(f"{step} is a symlink, so no worktree is made there. Remove the link.")
    make_folders(path.parent, 0o777 & ~launch.umask)
    if not os.path.lexists(ignore := path.with_name(".gitignore")):
        await asyncio.to_thread(replace_file, ignore, b"*\n", 0o666 & ~launch.umask)


async def add(
    repository: Repository,
    worktree: Worktree,
    branch: str | None,
    commit: str,
    launch: Launch,
    settings: Worktrees,
) -> Worktree:
    """Leaves nothing behind if it fails. A branch that exists keeps its commits."""
    main, path = repository.main, Path(worktree.path)
    await _finish_last(repository, launch, settings)
    await _forget_missing(repository, path)
    is_new_branch = branch and not await main.commit_of(f"refs/heads/{branch}")
    if branch is None:
        target: tuple[str, ...] = ("--detach", str(path), commit)
    elif is_new_branch:
        target = ("--no-track", "-b", branch, str(path), commit)
    else:
        target = (str(path), branch)

    async def make() -> Worktree:
        note = repository.git_folder / _UNDER_WAY
        try:
            note.write_bytes(msgspec.json.encode(worktree))
            await main.git("worktree", "add", "--quiet", "--no-checkout", *target)
            return await _furnish(repository, worktree, launch, settings)
        except (RoostError, OSError) as error:
            await asyncio.to_thread(shutil.rmtree, path, ignore_errors=True)
            await _forget_missing(repository, path)
            if is_new_branch:
                with suppress(GitError):
                    await main.git("update-ref", "-d", f"refs/heads/{branch}", commit)
            raise RoostError(f"Could not make the worktree {path}. {error}") from None
        finally:
            await asyncio.to_thread(note.unlink, missing_ok=True)

    # Git carries on in its thread whatever happens here, so an interrupt waits for the end.
    making = asyncio.create_task(make())
    try:
        return await asyncio.shield(making)
    finally:
        await asyncio.wait([making])


async def _furnish(
    repository: Repository, worktree: Worktree, launch: Launch, settings: Worktrees
) -> Worktree:
    git_folder = follow((path := Path(worktree.path)) / ".git")
    made = replace(worktree, repository=str(repository.main.path), git_folder=str(git_folder))
    # Git writes the index last. With one, the files are there and may have been worked on.
    if not (git_folder / "index").exists():
        await furnishing.check_out(Checkout.of(made, launch), settings)
    await furnishing.add_ignored_files(repository, path, settings)
    return await ownership.mark(made)


async def _finish_last(repository: Repository, launch: Launch, settings: Worktrees) -> None:
    """A crash leaves a worktree that is nobody's, and in which every file looks deleted."""
    if not (note := repository.git_folder / _UNDER_WAY).exists():
        return
    try:
        worktree = msgspec.json.decode(note.read_bytes(), type=Worktree)
        if Path(worktree.path) in repository.registered():
            await _furnish(repository, worktree, launch, settings)
    except (RoostError, OSError, ValueError) as error:
        logging.warning("Could not finish the worktree in %s: %s", note, error)
    note.unlink()


def _checked(name: str) -> str:
    if not _NAME.fullmatch(folder_name := name.replace("/", "+")):
        raise RoostError(
            f"{name!r} cannot name a worktree. Use up to 64 letters, digits, dots, dashes and "
            "slashes that git accepts in a branch name, or a pull request such as '#123'."
        )
    return folder_name


async def _forget_missing(repository: Repository, path: Path) -> None:
    """Git will not reuse the path of a worktree that was deleted behind its back."""
    if git_folder := repository.registered().get(path):
        ownership.free_stale_lock(git_folder)
        # Commits on a detached HEAD have nothing else to hold them.
        if (git_folder / "HEAD").read_bytes().startswith(b"ref:"):
            with suppress(GitError):
                await repository.main.git("worktree", "remove", str(path))


async def _is_spent(worktree: Worktree, launch: Launch) -> bool:
    """Whether it holds nothing to come back to: no work, or only work that has been merged."""
    checkout = Checkout.of(worktree, launch)
    user = await asyncio.to_thread(ownership.why_in_use, worktree)
    if user or worktree.maker != "git" or await checkout.branch() != worktree.branch:
        return False
    work = await work_in(worktree, launch)
    if work.is_untouched or work.is_at_risk:
        return work.is_untouched
    listing = ("for-each-ref", "--contains", "HEAD", "--format=%(refname:lstrip=3)", "refs/remotes")
    return not {*(await checkout.git(*listing)).split()} - {"HEAD", worktree.base_branch}


async def _reset(worktree: Worktree, base: Base, launch: Launch) -> Worktree:
    assert worktree.branch
    try:
        command = ("checkout", "--quiet", "--no-overwrite-ignore", "-B", worktree.branch)
        await Checkout.of(worktree, launch).git(*command, base.commit)
    except GitError:
        return worktree
    return await ownership.mark(replace(worktree, base=base.commit, base_branch=base.branch))
