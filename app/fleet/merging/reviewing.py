"""A row's changes as they are reviewed: against the last look, and with hunks taken back."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder, replace_file
from roost.app.fleet.merging.changes import Span
from roost.app.protocol.text import readable_name
from roost.app.protocol.topics.review import Look, RevertHunk, Sheet
from roost.app.repo import diffs, moving, reverting, snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError


class _Reverted(Struct):
    path: str
    patch: bytes


async def sheet_of(span: Span, since: Look | None, *, only_new: bool) -> Sheet:
    checkout, look = span.checkout, Look(span.base, span.tree)
    seen = since and await _on_base(checkout, since, span.base)
    start = seen if seen and only_new else span.base
    files = await diffs.file_diffs(checkout, start, span.tree)
    fresh = await _changed(checkout, seen, span.tree) if seen else None
    return Sheet(look, start, files, fresh, span.left_out)


async def revert(span: Span, wanted: RevertHunk, folder: Path) -> None:
    checkout = span.checkout
    if wanted.path in await _changed(checkout, wanted.tree, span.tree):
        raise RoostError(f"{wanted.path} has changed since it was shown, so nothing was reverted.")
    if await moving.partly_held(checkout, span.tree, [wanted.path]):
        raise RoostError(f"A git filter hides part of {wanted.path}, which a revert would lose.")
    patch = await reverting.patch_of(checkout, wanted.start, wanted.tree, wanted.file, wanted.hunk)
    # The copy comes first, so that a crash cannot lose the hunk.
    copy = make_private_folder(folder) / f"{time.time_ns()}.json"
    await asyncio.to_thread(replace_file, copy, msgspec.json.encode(_Reverted(wanted.path, patch)))
    try:
        await reverting.apply(checkout, patch, reverse=True)
    except GitError:
        copy.unlink()
        raise


async def undo_revert(checkout: Checkout, folder: Path) -> str:
    if not (copy := max(folder.glob("*.json"), default=None)):
        raise RoostError("There is no revert to undo.")
    reverted = msgspec.json.decode(await asyncio.to_thread(copy.read_bytes), type=_Reverted)
    try:
        await reverting.apply(checkout, reverted.patch, reverse=False)
    except GitError:
        # Set aside, or it would stand in the way of the reverts before it.
        kept = copy.with_suffix(".patch")
        await asyncio.to_thread(replace_file, kept, reverted.patch)
        copy.unlink()
        raise RoostError(
            f"{reverted.path} has changed there since. The hunk is in {kept}"
        ) from None
    copy.unlink()
    return reverted.path


async def _on_base(checkout: Checkout, look: Look, base: str) -> str | None:
    """The files as they were seen, plus what a rebase has brought in. None if git dropped them."""
    if not await checkout.ask("rev-parse", "--quiet", "--verify", f"{look.tree}^{{tree}}"):
        return None
    if look.base != base:
        with suppress(GitError):
            seen = await snapshots.commit_tree(checkout, look.tree, [look.base], "Seen")
            return await checkout.git("merge-tree", "--write-tree", base, seen)
    return look.tree


async def _changed(checkout: Checkout, old: str, new: str) -> tuple[str, ...]:
    changes = await snapshots.changes(checkout, old, new) if old != new else []
    return tuple(readable_name(change.path) for change in changes)
