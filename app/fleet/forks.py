"""Copying a conversation to a row of its own, which must not get in the original's way."""

import asyncio
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.launch import Launch
from roost.app.config.project import checkout_of, main_checkout_of
from roost.app.engine.copying import copy_log
from roost.app.engine.session import Session
from roost.app.fleet.digest import Digest
from roost.app.fleet.wording import opening_words
from roost.app.protocol.records import Queued, Record
from roost.app.protocol.topics.session_facts import Named, PullLinked
from roost.app.protocol.topics.stored import Moved
from roost.app.protocol.topics.worktrees import IsolationDeferred, WorktreeEntered, WorktreeLeft


def fork_launch(source: Session) -> Launch:
    flags = replace(source.launch.flags, worktree=None, name=None, isolates_lazily=True)
    return replace(source.launch, flags=flags)


async def copy_for_fork(source: Session, prompt: str) -> tuple[Path, str]:
    """The copy's log, and a few words on where it works if that needs saying."""
    digest = source.history.fold(Digest)
    ending, place = _placement(source)
    if prompt.strip() and not (digest.named and not digest.named.is_generated):
        ending.append(Named(opening_words(prompt), is_generated=True))
    left_out = (IsolationDeferred, WorktreeEntered, WorktreeLeft, PullLinked)
    log = await asyncio.to_thread(
        copy_log, Path(source.log_path), leaving_out=left_out, ending=ending
    )
    return log, place


def _placement(source: Session) -> tuple[list[Record], str]:
    entered = source.history.fold(Digest).binding.entered
    here = Path(entered.directory if entered else source.launch.directory)
    checkout, main = checkout_of(here), main_checkout_of(here)
    is_bare_layout = main is not None and not (main / ".git").is_dir()
    if source.world.settings.values.worktree.bg_isolation == "none" or is_bare_layout:
        return [Moved(str(here))] if entered else [], "edits this checkout"
    if checkout == main:
        return [], ""
    warning = (
        f"You are a copy of a session that goes on working in {checkout}. You start in {main}: "
        "keep out of its worktree, and if you build on its work, branch from its branch."
    )
    moves: list[Record] = [] if entered else [Moved(str(main))]
    return [*moves, Queued(warning, "reminder")], "runs in the origin tree"
