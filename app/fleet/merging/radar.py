"""The conflict radar: which rows' work would not merge with the base, or with each other.

Each session's latest snapshot is the ref `refs/roost/radar/<session>/<base branch>`, so rows that
are asleep take part, and a new worker knows all that the last one did.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Coroutine
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.fleet.roster import Roster
from roost.app.protocol.topics.fleet import Conflict, Row
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.repo import bases, ownership, snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.conflicts import Comparer, GitTooOld, Projection
from roost.app.repo.git import GitError
from roost.app.repo.repository import Repository, is_linked
from roost.app.repo.snapshots import LARGEST_UNTRACKED, REFS, Snapshot

_MOST_FILES = 50
# Most pairs need no git, and so would never let go of the loop.
_PAIRS_AT_ONCE = 200


class _Echo(NamedTuple):
    row: Row
    branch: str
    projection: Projection


class Radar:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._comparers: dict[Path, Comparer] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._waiting: dict[tuple[str, str], asyncio.Task[str | None]] = {}
        # It takes one of git's threads at most, so that turns always find another.
        self._one_at_a_time = asyncio.Lock()

    def scan(self, session: str, worktree: Worktree, launch: Launch) -> asyncio.Task[str | None]:
        """Look at a worktree anew. The task gives a message if the radar cannot work."""
        # Turns can end faster than they are scanned, and one that has yet to begin serves for all.
        if (key := (session, worktree.path)) not in self._waiting:
            self._waiting[key] = self._start(self._scan(session, worktree, launch))
        return self._waiting[key]

    def forget(self, session: str, launch: Launch | None) -> None:
        """A row is about to go, or has left its worktree."""
        if not (row := self._roster.get(session)):
            return
        self._roster.update(session, conflicts=(), files_to_land=0)
        for other in self._roster:
            rest = tuple(c for c in other.conflicts if c.other != row.id or c.is_with_base)
            self._roster.update(other.id, conflicts=rest)
        checkout = Checkout.around(Path(row.directory), launch) if launch else None
        if checkout and (row.worktree or is_linked(checkout.path)):
            self._start(snapshots.forget(checkout, f"radar/{session}"))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[str | None]:
        async def in_turn() -> str | None:
            try:
                async with self._one_at_a_time:
                    await work
            except GitTooOld as error:
                return str(error)
            except (RoostError, OSError) as error:
                logging.warning("The conflict radar failed: %s", error)
            finally:
                work.close()
            return None

        self._tasks.add(task := asyncio.create_task(in_turn()))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _scan(self, session: str, worktree: Worktree, launch: Launch) -> None:
        del self._waiting[session, worktree.path]
        repository = ownership.repository_of(worktree, launch)
        if branch := await bases.base_branch_of(worktree, repository):
            checkout, ref = Checkout.of(worktree, launch), f"radar/{session}/{branch}"
            await snapshots.take(checkout, ref, largest_untracked=LARGEST_UNTRACKED)
            await self._compare(repository)

    async def _compare(self, repository: Repository) -> None:
        comparer = Comparer(repository.main, self._comparers.get(repository.git_folder))
        echoes = await self._echoes(repository.main, comparer)
        found: defaultdict[str, list[Conflict]] = defaultdict(list)
        for row, branch, projection in echoes:
            if files := projection.conflicts[:_MOST_FILES]:
                found[row.id].append(Conflict(branch, branch, files, is_with_base=True))
        for number, (one, other) in enumerate(combinations(echoes, 2), 1):
            if not number % _PAIRS_AT_ONCE:
                await asyncio.sleep(0)
            # Of several attempts at one task, only one will land.
            are_rivals = one.row.contest and one.row.contest == other.row.contest
            if are_rivals or one.branch != other.branch:
                continue
            clashing = await comparer.between(one.projection, other.projection)
            if files := clashing[:_MOST_FILES]:
                found[one.row.id].append(Conflict(other.row.id, other.row.label, files))
                found[other.row.id].append(Conflict(one.row.id, one.row.label, files))
        self._comparers[repository.git_folder] = comparer
        for echo in echoes:
            # A row may have been deleted while git worked.
            current = (c for c in found[echo.row.id] if c.is_with_base or self._roster.get(c.other))
            changed = len(echo.projection.edits)
            self._roster.update(echo.row.id, conflicts=tuple(current), files_to_land=changed)

    async def _echoes(self, main: Checkout, comparer: Comparer) -> list[_Echo]:
        columns = "--format=%(refname:lstrip=3) %(objectname) %(tree) %(parent)"
        tips: dict[str, str | None] = {}
        echoes = []
        for line in (await main.git("for-each-ref", columns, f"{REFS}/radar")).splitlines():
            name, commit, tree, head = line.split(" ", 3)
            session, _, branch = name.partition("/")
            if branch not in tips:
                tips[branch] = await bases.tip_of(main, branch)
            if (row := self._roster.get(session)) and (base := tips[branch]):
                try:
                    projection = await comparer.project(Snapshot(commit, tree, head), base)
                except GitError as error:
                    logging.warning("The conflict radar leaves out %s: %s", row.id, error)
                else:
                    echoes.append(_Echo(row, branch, projection))
        return echoes
