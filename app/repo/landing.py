"""The git steps of landing. Only `advance` and `undo` touch the base, each in one command."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile, replace_file
from roost.app.config.launch import Launch
from roost.app.config.schema import Worktrees
from roost.app.protocol.text import readable_name
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import creation, furnishing, leftovers, moving, snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.committing import NeedsFixing
from roost.app.repo.git import GitError
from roost.app.repo.repository import Repository, holding_lock

_SCRATCH = ".landing-"
_ADD_EMPTY = ("worktree", "add", "--quiet", "--no-checkout", "--detach")
_MOST_REMEMBERED = 100


class Landing(Struct, frozen=True):
    session: str
    branch: str
    before: str
    after: str
    worktree: Worktree
    own_tip: str
    """The session's last commit, before it was rebased."""
    is_undone: bool = False


@asynccontextmanager
async def alone(repository: Repository) -> AsyncIterator[None]:
    _folder(repository).mkdir(exist_ok=True)
    async with holding_lock(_folder(repository)):
        yield


@asynccontextmanager
async def scratch(
    repository: Repository, commit: str, launch: Launch, settings: Worktrees, *, needs_files: bool
) -> AsyncIterator[Checkout]:
    """A throw-away worktree. Any that a crash left behind goes too."""
    path = repository.worktrees_folder / f"{_SCRATCH}{os.urandom(3).hex()}"
    worktree = Worktree(str(path), path.name, "git")
    # A merge driver may be one of the repository's own scripts.
    drivers = await repository.main.ask("config", "--get-regexp", r"^merge\..*\.driver$")
    try:
        async with repository.alone():
            await creation.prepare_folder(path, launch)
            if needs_files or drivers:
                worktree = await creation.add(repository, worktree, None, commit, launch, settings)
                checkout = Checkout.of(worktree, launch)
            else:
                await repository.main.git(*_ADD_EMPTY, str(path), commit)
                checkout = await furnishing.check_out_for_merging(Checkout.at(path, launch))
        yield checkout
    finally:
        async with repository.alone():
            for old in repository.registered():
                if old.parent == path.parent and old.name.startswith(_SCRATCH):
                    await asyncio.to_thread(leftovers.delete, old)
                    with suppress(GitError):
                        await repository.main.git("worktree", "remove", "-f", "-f", str(old))


async def rebase(checkout: Checkout, base: str, branch: str) -> str:
    if not await checkout.is_ancestor(base, of="HEAD"):
        merge = ("merge", "--ff", "--commit", "--no-squash", "-m", f"Merge branch '{branch}'")
        try:
            command = ("rebase", "--merge") if await _can_rebase(checkout, base, branch) else merge
            await checkout.with_config("rebase.updateRefs=false").git(*command, base)
        except GitError:
            files = await checkout.fields("diff", "--name-only", "-z", "--diff-filter=U")
            if not files:
                raise
            names = ", ".join(map(readable_name, files))
            shown = await checkout.raw("diff", "--no-ext-diff", "--no-color", "--diff-filter=U")
            raise NeedsFixing(
                f"It conflicts with {branch} in {names}.\n{shown.decode(errors='replace')}"
            ) from None
    return await checkout.git("rev-parse", "HEAD")


async def _can_rebase(checkout: Checkout, base: str, branch: str) -> bool:
    """A rebase would drop what was changed in merge commits, and copy what the remote has."""
    count = ("rev-list", "--count", "--ignore-missing", f"{base}..HEAD")
    own = await checkout.git(*count, "--no-merges", f"^refs/remotes/origin/{branch}")
    return own == await checkout.git(*count)


async def advance(repository: Repository, landing: Landing, launch: Launch) -> bool:
    """False if the base has moved since the landing began."""
    ref = f"refs/heads/{landing.branch}"
    if await repository.main.commit_of(ref) != landing.before:
        return False
    # First, so that it can be undone whenever a crash comes.
    await _remember(repository, [*history(repository), landing])
    if checkout := await _checkout_of(repository, landing.branch, launch):
        await moving.fast_forward(checkout, landing.after)
    else:
        await repository.main.git(
            "update-ref", "-m", "roost land", ref, landing.after, landing.before
        )
    return True


async def undo(repository: Repository, session: str | None, launch: Launch) -> Landing:
    main, landings = repository.main, history(repository)
    for landing in reversed(landings):
        ref = f"refs/heads/{landing.branch}"
        tip = await main.commit_of(ref)
        # One that was refused at the last moment, or has been undone, is not in the branch.
        if session in (None, landing.session) and tip and await _holds(main, tip, landing.after):
            break
    else:
        raise RoostError("There is no landing to undo.")
    if tip != landing.after:
        raise RoostError(f"{landing.branch} has moved since that landing, so it cannot be undone.")
    if name := keepsake_of(landing):
        await main.git("update-ref", name, landing.after)
    if checkout := await _checkout_of(repository, landing.branch, launch):
        await moving.set_branch(checkout, landing.branch, landing.before)
    else:
        await main.git("update-ref", "-m", "roost land --undo", ref, landing.before, landing.after)
    marked = [replace(each, is_undone=True) if each is landing else each for each in landings]
    await _remember(repository, marked)
    return landing


async def refuse_undone_work(repository: Repository, session: str, base: str, tip: str) -> None:
    """A session that built on another's landing would bring it back after an undo."""
    undone = {
        each.after: each.branch
        for each in history(repository)
        if each.is_undone and each.session != session
    }
    commits = await repository.main.git("rev-list", f"{base}..{tip}") if undone else ""
    if commit := next((each for each in commits.split() if each in undone), None):
        raise NeedsFixing(
            "It is built on another session's landing, which has been undone.\n"
            f"To leave that out: git rebase --onto {undone[commit]} {commit}"
        )


def keepsake_of(landing: Landing) -> str | None:
    """The ref that holds an undone landing's work, if its worktree is no longer there to."""
    is_gone = not Path(landing.worktree.path).is_dir()
    return f"{snapshots.REFS}/undone/{landing.after[:8]}" if is_gone else None


async def replace_tip(checkout: Checkout, old: str, new: str) -> None:
    """Have a session's branch follow its rebased work, unless it has been pushed or has moved."""
    with suppress(RoostError):
        branch = await checkout.branch()
        if not branch or old == new or await checkout.commit_of("HEAD") != old:
            return
        if not await checkout.git("for-each-ref", f"refs/remotes/*/{branch}"):
            await moving.set_branch(checkout, branch, new)


def history(repository: Repository) -> list[Landing]:
    path = _folder(repository) / "history.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Landing])
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise BrokenFile(path, str(error)) from None


async def _remember(repository: Repository, landings: list[Landing]) -> None:
    kept = msgspec.json.encode(landings[-_MOST_REMEMBERED:])
    await asyncio.to_thread(replace_file, _folder(repository) / "history.json", kept)


def _folder(repository: Repository) -> Path:
    return repository.git_folder / "roost-landings"


async def _holds(main: Checkout, tip: str, commit: str) -> bool:
    return bool(await main.commit_of(commit)) and await main.is_ancestor(commit, of=tip)


async def _checkout_of(repository: Repository, branch: str, launch: Launch) -> Checkout | None:
    # A rebase detaches HEAD, and would set the branch back when it finished.
    for folder in (repository.git_folder, *repository.registered().values()):
        for name in folder.glob("rebase-*/head-name"):
            if name.read_text().strip() == f"refs/heads/{branch}":
                raise RoostError(f"{branch} is being rebased. Finish that first.")
    path = await repository.checkout_with(branch)
    is_bare = path == repository.git_folder and not (path / "index").exists()
    return Checkout.at(path, launch) if path and not is_bare else None
