"""Putting files back. What they hold now is saved first, as plain files."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Collection
from itertools import groupby
from pathlib import Path

from roost.app.config.files import make_folders, make_private_folder, replace_file
from roost.app.engine.features.checkpoints import Checkpoints
from roost.app.engine.rewind.plan import FromCopy, FromTree, plan_undo
from roost.app.engine.session import Session
from roost.app.protocol.records import Queued
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.checkpoints import Undo, Undone
from roost.app.repo import snapshots


async def restore_files(session: Session, prompt: int, approved: Collection[Undo]) -> Undone:
    # Planned afresh: files may have changed while the user was choosing.
    plan, approved = await plan_undo(session, prompt), set(approved)
    chosen = {entry.undo.path: entry for entry in plan.entries if entry.undo in approved}
    planned = {entry.undo.path for entry in plan.entries}
    skipped = plan.skipped | {
        undo.path: "changed while you were choosing"
        for undo in approved
        if undo.path in planned and undo.path not in chosen
    }
    for path in await asyncio.to_thread(_behind_a_file, chosen):
        skipped[path] = "a file is where its folder was"
        del chosen[path]
    backup = await asyncio.to_thread(_back_up, session, chosen)
    await _from_trees(session, [entry for entry in chosen.values() if isinstance(entry, FromTree)])
    for path, entry in chosen.items():
        if isinstance(entry, FromCopy):
            try:
                await _from_copy(session, entry)
            except OSError as error:
                skipped[path] = error.strerror or str(error)
    restored = tuple(sorted(chosen.keys() - skipped.keys()))
    if restored:
        names = excerpt(", ".join(restored), 2_000)
        told = f"The user put these files back as they were earlier in this session: {names}"
        session.record(Queued(told, "reminder"))
    return Undone(restored, tuple(sorted(skipped.items())), backup)


def _behind_a_file(paths: Collection[str]) -> list[str]:
    """Git would delete that file to make room."""
    folders = {folder for path in paths for folder in Path(path).parents}
    files = {folder for folder in folders if folder.is_file() and str(folder) not in paths}
    return [path for path in paths if not files.isdisjoint(Path(path).parents)] if files else []


def _back_up(session: Session, paths: Collection[str]) -> str:
    if not (present := [Path(path) for path in paths if os.path.exists(path)]):
        return ""
    backups = make_private_folder(session.history.folder / "overwritten")
    folder = Path(tempfile.mkdtemp(dir=backups, prefix=time.strftime("%Y%m%d-%H%M%S-")))
    top = os.path.commonpath([session.world.root, *(path.parent for path in present)])
    for path in present:
        copy = folder / path.relative_to(top)
        make_private_folder(copy.parent)
        shutil.copy2(path, copy)
    return str(folder)


async def _from_trees(session: Session, entries: list[FromTree]) -> None:
    """Logged like any other change, so that a later rewind knows it for the session's own."""
    checkpoints = session.world.feature(Checkpoints)
    entries.sort(key=lambda entry: (entry.place.checkout.path, entry.commit))
    try:
        for (place, commit), group in groupby(entries, lambda entry: (entry.place, entry.commit)):
            await checkpoints.begin_span(place)
            names = [str(Path(e.undo.path).relative_to(place.checkout.path)) for e in group]
            await snapshots.restore(place.checkout, commit, names)
    finally:
        await checkpoints.end_span()


async def _from_copy(session: Session, entry: FromCopy) -> None:
    checkpoints, path = session.world.feature(Checkpoints), Path(entry.undo.path)
    umask = session.launch.umask

    def put_back() -> None:
        if entry.copy:
            make_folders(path.parent, 0o777 & ~umask)
            replace_file(path, entry.copy.read_bytes(), entry.mode & ~umask)
        else:
            path.unlink()

    await checkpoints.keep_file(path)
    await asyncio.to_thread(put_back)
    await checkpoints.note_change(path)
