"""Giving the model the user's memory files and rules."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from roost.app.config.project import checkout_of
from roost.app.config.trust import OUTSIDE_IMPORTS, decision, record_decision, trust_root
from roost.app.engine.session import Session
from roost.app.extensions.documents import read_text
from roost.app.extensions.memory import Memory, MemoryFile
from roost.app.protocol.dialogs import NO, Choice, Code, Dialog
from roost.app.protocol.records import Queued, Reminded

INSTRUCTIONS_LEAD = (
    "The user keeps these instructions for agents. Follow them; later ones are more specific."
)


async def start_up_instructions(session: Session) -> tuple[list[str], list[str]]:
    """The text for the briefing, and the files that need not load again."""
    if not _wants_memory(session):
        return [], []
    memory = await _start_up_memory(session)
    _announce(session, memory.files)
    return _instructions(memory.files), sorted(memory.already_loaded)


async def previewed_instructions(session: Session) -> list[str]:
    """The same text, without asking or telling anyone."""
    if not _wants_memory(session):
        return []
    await asyncio.to_thread((memory := _memory(session)).load_at_start, session.world.root)
    return _instructions(memory.files)


async def remind_of_folder(session: Session, file: Path) -> None:
    """A subdirectory's instructions, and rules with `paths`, load when a file needs them."""
    if not _wants_memory(session):
        return
    memory = _memory(session)
    memory.already_loaded |= session.state.memory_files
    await asyncio.to_thread(memory.load_for, file, session.world.root)
    _report(session, memory)
    # Another call may have loaded them meanwhile.
    fresh = [f for f in memory.files if str(f.path.resolve()) not in session.state.memory_files]
    _announce(session, fresh, trigger_file_path=str(file))
    for text in _instructions(fresh):
        session.record(Reminded(text, memory_files=[str(f.path.resolve()) for f in fresh]))


async def instruction_files(session: Session) -> list[str]:
    """Those that load at the start, and then any that a file has brought in."""
    memory = _memory(session)
    await asyncio.to_thread(memory.load_at_start, session.world.root)
    at_start = [str(file.path) for file in memory.files if file.path.is_absolute()]
    return at_start + sorted(session.state.memory_files - memory.already_loaded)


async def remind_of_edit(session: Session, path: Path) -> None:
    """The briefing is fixed until the next compaction, so the new text is appended."""
    if session.context.prefix and _wants_memory(session):
        text = await asyncio.to_thread(read_text, path) if path.exists() else ""
        told = f"The user has edited {path}. Follow this in place of what it said before:\n\n{text}"
        session.record(Queued(told, "reminder"))


def _wants_memory(session: Session) -> bool:
    return not (session.launch.is_bare or (session.agent and session.agent.only_looks))


def _memory(session: Session) -> Memory:
    world = session.world
    approved = decision(world.paths, trust_root(world.root), OUTSIDE_IMPORTS)
    root = checkout_of(world.root) or world.root
    return Memory(root, session.launch, world.settings, bool(approved))


async def _start_up_memory(session: Session) -> Memory:
    world, memory = session.world, _memory(session)
    await asyncio.to_thread(memory.load_at_start, world.root)
    project = trust_root(world.root)
    if (
        memory.held_back
        and session.launch.interactive
        and decision(world.paths, project, OUTSIDE_IMPORTS) is None
    ):
        answer = await session.questions.ask(
            Dialog(
                "Load instructions from outside this project?",
                (Code("\n".join(map(str, memory.held_back))),),
                (
                    Choice("yes", "Yes, always for this project", "confirm:yes"),
                    NO,
                ),
                dismissal="no",
                reason="The project's instructions name these files. The model would see them.",
                selected=1,
            )
        )
        is_allowed = bool(answer and answer.choice == "yes")
        await asyncio.to_thread(record_decision, world.paths, project, OUTSIDE_IMPORTS, is_allowed)
        return await _start_up_memory(session)
    _report(session, memory)
    return memory


def _announce(session: Session, files: Iterable[MemoryFile], **cause: str) -> None:
    is_again = session.state.last_request and not session.parent
    for file in files:
        reason = "compact" if is_again and file.reason == "session_start" else file.reason
        facts = {"file_path": str(file.path), "memory_type": file.scope, "load_reason": reason}
        session.hooks.notify("InstructionsLoaded", **facts, **cause)


def _report(session: Session, memory: Memory) -> None:
    for warning in memory.warnings:
        session.live.advise(warning)
    for path in memory.held_back:
        session.live.advise(f"Did not load {path}: it is outside the project and was not approved.")


def _instructions(files: Iterable[MemoryFile]) -> list[str]:
    if not (sections := [f"# From {file.path}\n\n{file.text}" for file in files]):
        return []
    return ["\n\n".join([INSTRUCTIONS_LEAD, *sections])]
