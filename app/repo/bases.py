"""The commit that a new worktree starts from."""

import asyncio
import re
import time
from contextlib import suppress
from typing import NamedTuple

from roost.app.config.errors import RoostError
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.repository import Repository

_REMOTE = "refs/remotes/origin"
_STALE_SECONDS = 24 * 3600
_FETCH_SECONDS = 5
_PULL_REQUEST = re.compile(r"(?:#|https?://\S+/(?:pull|merge_requests)/)(\d+)(?:[/?#]\S*)?")
_PULL_REFS = {"github.com": "pull/{}/head", "gitlab.com": "merge-requests/{}/head"}


class Base(NamedTuple):
    commit: str
    branch: str | None
    """The local branch that work from here is meant for."""


async def head_of(checkout: Checkout) -> Base:
    if not (commit := await checkout.commit_of("HEAD")):
        raise RoostError(f"{checkout.path} has no commit yet for a worktree to start from.")
    return Base(commit, await checkout.branch())


async def fresh(repository: Repository, checkout: Checkout) -> Base:
    """The remote's default branch, or HEAD if there is none."""
    main = repository.main
    if await origin_url(main) and _is_stale(repository):
        # A remote that cannot be reached holds up one worktree a day, not each of them.
        (repository.git_folder / "roost-fetched").touch()
        with suppress(GitError, TimeoutError):
            await asyncio.wait_for(_fetch_default_branch(main), _FETCH_SECONDS)
    branch = await default_branch(main)
    tip = branch and await tip_of(main, branch)
    return Base(tip, branch) if tip else await head_of(checkout)


async def tip_of(checkout: Checkout, branch: str) -> str | None:
    """The remote's, unless the local branch has commits to push."""
    local = await checkout.commit_of(f"refs/heads/{branch}")
    remote = await checkout.commit_of(f"{_REMOTE}/{branch}")
    if local and remote and local != remote and await checkout.is_ancestor(local, of=remote):
        return remote
    return local or remote


async def base_branch_of(worktree: Worktree, repository: Repository) -> str | None:
    main = repository.main
    return worktree.base_branch or await default_branch(main) or await main.branch()


async def origin_url(checkout: Checkout) -> str | None:
    return await checkout.ask("config", "--get", "remote.origin.url")


async def default_branch(checkout: Checkout) -> str | None:
    ref = await checkout.ask("symbolic-ref", "--quiet", f"{_REMOTE}/HEAD")
    return ref and ref.removeprefix(f"{_REMOTE}/")


def pull_request_in(name: str) -> int | None:
    return int(match[1]) if (match := _PULL_REQUEST.fullmatch(name)) else None


async def pull_request(repository: Repository, number: int) -> Base:
    main = repository.main
    if not (url := await origin_url(main)):
        raise RoostError(f"There is no remote named origin to fetch #{number} from.")
    refs = [ref for host, ref in _PULL_REFS.items() if re.search(rf"[/@]{host}[:/]", url)]
    failures = []
    for ref in refs or _PULL_REFS.values():
        try:
            await main.git("fetch", "--no-tags", "origin", ref.format(number), timeout=120)
        except GitError as error:
            failures.append(str(error))
        else:
            return Base(await main.git("rev-parse", "FETCH_HEAD"), await default_branch(main))
    raise RoostError(f"Could not fetch #{number} from origin. {' '.join(failures)}")


def _is_stale(repository: Repository) -> bool:
    stamps = (repository.git_folder / name for name in ("FETCH_HEAD", "roost-fetched"))
    latest = max((stamp.stat().st_mtime for stamp in stamps if stamp.exists()), default=0)
    return time.time() - latest > _STALE_SECONDS


async def _fetch_default_branch(main: Checkout) -> None:
    if not (branch := await default_branch(main)):
        listing = await main.git("ls-remote", "--symref", "origin", "HEAD", timeout=_FETCH_SECONDS)
        if not (match := re.match(r"ref: refs/heads/(\S+)", listing)):
            return
        branch = match[1]
    refspec = f"+refs/heads/{branch}:{_REMOTE}/{branch}"
    await main.git("fetch", "--no-tags", "--no-auto-gc", "origin", refspec, timeout=_FETCH_SECONDS)
    await main.git("symbolic-ref", f"{_REMOTE}/HEAD", f"{_REMOTE}/{branch}")
