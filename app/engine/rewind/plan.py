"""Working out which files to put back, and which of them hold somebody else's work."""

import asyncio
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from roost.app.config.launch import Launch
from roost.app.config.units import size_label
from roost.app.engine.features.checkpoints import Checkpoints, Place
from roost.app.engine.rewind.copies import Copies, content_of, name_of
from roost.app.engine.rewind.trail import Span, Step, Trail
from roost.app.engine.session import Session
from roost.app.protocol.topics.checkpoints import TreeKept, Undo
from roost.app.repo import snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.snapshots import LARGEST_UNTRACKED
from roost.app.tools.errors import ToolError

_EDITED = "changed since this session wrote it"
_UNSURE = "changed by a command, or by someone else"
_EARLIER = "changed by a command, or by someone else, before this session's edit"
_TOO_LARGE = f"untracked and over {size_label(LARGEST_UNTRACKED)}, so it is in no snapshot"
# A file's times come from a coarser clock than a record's.
_CLOCK_SLACK_SECONDS = 0.02


class FromCopy(NamedTuple):
    undo: Undo
    copy: Path | None
    """None if there was no file."""
    mode: int


class FromTree(NamedTuple):
    undo: Undo
    place: Place
    commit: str


@dataclass
class Plan:
    files: dict[str, FromCopy | FromTree] = field(default_factory=dict)
    further: list[FromTree] = field(default_factory=list)
    """For files that had already changed when an edit tool saved its copy. These outrank it."""
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def entries(self) -> list[FromCopy | FromTree]:
        return [*self.files.values(), *self.further]


async def plan_undo(session: Session, prompt: int) -> Plan:
    checkpoints = session.world.feature(Checkpoints)
    await checkpoints.catch_up()
    trail = await Trail.of(session.history.log)
    trail.prompt(prompt)
    plan, own = Plan(), set[str]()
    spans = sorted((s for s in trail.spans if s.start.id > prompt), key=lambda s: s.start.checkout)
    for path, in_checkout in groupby(spans, key=lambda span: span.start.checkout):
        try:
            own |= await _add_trees(plan, list(in_checkout), session.launch)
        except (GitError, OSError) as error:
            plan.skipped[path] = f"what commands changed here is unknown: {error}"
    steps = [step for step in trail.steps if step.start.id > prompt and step.start.path not in own]
    by_tree = dict(plan.files)
    for name, copy in (
        await asyncio.to_thread(_add_edits, plan, steps, checkpoints.copies)
    ).items():
        if isinstance(entry := by_tree.get(name), FromTree):
            await _add_further(plan, entry, copy)
    await asyncio.to_thread(_skip_links, plan)
    return plan


async def _add_trees(plan: Plan, spans: list[Span], launch: Launch) -> set[str]:
    """Gives the files whose whole story the snapshots tell, because the worktree is ours."""
    place = _place_of(spans[0].start, launch)
    if not (top := place.checkout.path).is_dir():
        raise GitError("the folder no longer exists.")
    now = await snapshots.take(place.checkout, largest_untracked=LARGEST_UNTRACKED)
    first, doubts = await _changes_by_span(place.checkout, spans, now.commit)
    kept = [tree for span in spans for tree in (span.start, span.end) if tree]
    too_large = set(now.too_large).union(*(tree.too_large for tree in kept))
    for start in {start.id: start for start in first.values()}.values():
        changes = await snapshots.changes(place.checkout, start.commit, now.commit)
        changes = [c for c in changes if first.get(c.path) is start and c.path not in too_large]
        added = [change.path for change in changes if change.kind == "added"]
        # A file that stopped being ignored is no new one, and no snapshot has its old bytes.
        for name in await snapshots.ignored_in(place.checkout, start.commit, added):
            del first[name]
        for change in (change for change in changes if change.path in first):
            path = top / change.path
            if change.kind != "added" or _was_touched_after(path, start.time):
                doubt = doubts.get(change.path, "")
                undo = _undo(path, change.kind != "added", change.kind != "deleted", doubt)
                plan.files[undo.path] = FromTree(undo, place, start.commit)
    for name in too_large:
        if not (top / name).exists() or _was_touched_after(top / name, spans[0].start.time):
            plan.skipped[str(top / name)] = _TOO_LARGE
    return {str(top / name) for name in first.keys() - too_large if place.worktree}


async def _changes_by_span(
    checkout: Checkout, spans: list[Span], now: str
) -> tuple[dict[str, TreeKept], dict[str, str]]:
    """For each file, the snapshot from before its first change, and any doubt about it."""

    async def changed(old: str, new: str) -> list[str]:
        return [change.path for change in await snapshots.changes(checkout, old, new)]

    first: dict[str, TreeKept] = {}
    doubts: dict[str, str] = {}
    for span, following in zip(spans, [*(s.start.commit for s in spans[1:]), now], strict=True):
        end = span.end.commit if span.end else following
        for name in await changed(span.start.commit, end):
            first.setdefault(name, span.start)
            if not (span.end and span.start.worktree):
                doubts.setdefault(name, _UNSURE)
        for name in first.keys() & await changed(end, following):
            doubts.setdefault(name, _EDITED)
    return first, doubts


def _add_edits(plan: Plan, steps: Iterable[Step], copies: Copies) -> dict[str, Path | None]:
    """Gives the copy that each file's first edit saved."""
    by_path: dict[str, list[Step]] = {}
    saved: dict[str, Path | None] = {}
    for step in steps:
        # A call that failed changed nothing, whatever others did before it or since.
        if not step.end or step.end.content != step.start.content:
            by_path.setdefault(step.start.path, []).append(step)
    for name, edits in by_path.items():
        plan.files.pop(name, None)
        plan.skipped.pop(name, None)
        wanted = edits[0].start.content
        try:
            now = name_of(content_of(Path(name)))
        except (ToolError, OSError) as error:
            plan.skipped[name] = str(error)
            continue
        copy = saved[name] = copies.path_of(wanted) if wanted else None
        if now != wanted and copy and not copy.exists():
            plan.skipped[name] = "its saved copy is gone"
        elif now != wanted:
            doubt = "" if _is_unbroken(edits, now) else _EDITED
            undo = _undo(Path(name), bool(wanted), bool(now), doubt)
            plan.files[name] = FromCopy(undo, copy, edits[0].start.mode)
    return saved


async def _add_further(plan: Plan, entry: FromTree, copy: Path | None) -> None:
    """Undoing the edits alone would not bring back what the file held before the prompt."""
    name, checkout = entry.undo.path, entry.place.checkout
    then = await snapshots.read(checkout, entry.commit, str(Path(name).relative_to(checkout.path)))
    edited = await asyncio.to_thread(content_of, copy) if copy else None
    # Git may have converted the line ends.
    if (then and then.replace(b"\r\n", b"\n")) != (edited and edited.replace(b"\r\n", b"\n")):
        later = plan.files[name].undo.doubt if name in plan.files else ""
        doubt = "; ".join(filter(None, (_EARLIER, later)))
        plan.further.append(entry._replace(undo=Undo(name, entry.undo.action, doubt)))


def _is_unbroken(edits: list[Step], now: str | None) -> bool:
    """Whether each edit found the file as the one before left it, and so do we."""
    found = [later.start.content for _, later in pairwise(edits)] + [now]
    return all(step.end and step.end.content == it for step, it in zip(edits, found, strict=True))


def _skip_links(plan: Plan) -> None:
    """Writing through a link would change a file that the session never knew of."""
    for name in {entry.undo.path for entry in plan.entries}:
        path, reason = Path(name), ""
        with suppress(FileNotFoundError, NotADirectoryError):
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                reason = "a folder now"
            elif status.st_nlink > 1:
                reason = "a hard link"
        if os.path.realpath(path) != name:
            reason = "a symbolic link, or behind one"
        if reason:
            plan.skipped[name] = reason
            plan.files.pop(name, None)
    plan.further = [entry for entry in plan.further if entry.undo.path not in plan.skipped]


def _undo(path: Path, existed: bool, exists: bool, doubt: str) -> Undo:
    return Undo(str(path), "delete" if not existed else "restore" if exists else "recreate", doubt)


def _was_touched_after(path: Path, moment: float) -> bool:
    with suppress(OSError):
        return path.lstat().st_ctime >= moment - _CLOCK_SLACK_SECONDS
    return False


def _place_of(tree: TreeKept, launch: Launch) -> Place:
    if tree.worktree:
        return Place(Checkout.of(tree.worktree, launch), tree.worktree)
    return Place(Checkout.at(Path(tree.checkout), launch), None)
