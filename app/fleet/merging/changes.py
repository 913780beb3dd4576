"""What a row has changed, read without waking it."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.trust import Trust, trust_of
from roost.app.fleet.archive import read_binding
from roost.app.fleet.merging.workplaces import worktree_in
from roost.app.protocol.text import readable_name
from roost.app.protocol.topics.fleet import Row
from roost.app.repo import bases, ownership, snapshots
from roost.app.repo.checkout import Checkout


class Span(NamedTuple):
    checkout: Checkout
    base: str
    tree: str
    snapshot: str
    left_out: tuple[str, ...]


async def span_of(row: Row, launch: Launch) -> Span:
    """From where its worktree forks off the base branch. In a shared checkout, from HEAD."""
    if trust_of(launch) is Trust.NONE:
        raise RoostError(f"Roost runs git only in a trusted folder, which {row.directory} is not.")
    worktree = await worktree_in(await asyncio.to_thread(read_binding, row), launch)
    directory = Path(row.worktree or row.directory)
    checkout = Checkout.of(worktree, launch) if worktree else Checkout.around(directory, launch)
    if not checkout:
        raise RoostError(f"{directory} is not in a git repository, so it has no diff.")
    taken = await snapshots.take(checkout, largest_untracked=snapshots.LARGEST_UNTRACKED)
    base = taken.head or await checkout.git("mktree", stdin=b"")
    if worktree and taken.head:
        repository = ownership.repository_of(worktree, launch)
        branch = await bases.base_branch_of(worktree, repository)
        tip = (branch and await bases.tip_of(checkout, branch)) or worktree.base
        base = (tip and await checkout.ask("merge-base", taken.head, tip)) or base
    left_out = tuple(map(readable_name, (*taken.too_large, *taken.repositories)))
    return Span(checkout, base, taken.tree, taken.commit, left_out)
