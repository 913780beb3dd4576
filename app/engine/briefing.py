"""What the model is told besides the conversation: its instructions, tools and surroundings."""

import asyncio
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from roost.app.config.project import checkout_of
from roost.app.config.trust import OUTSIDE_IMPORTS, Trust, decision, record_decision, trust_root
from roost.app.engine.session import Session
from roost.app.extensions.memory import Memory, MemoryFile
from roost.app.protocol.dialogs import Choice, Code, Dialog
from roost.app.protocol.records import PrefixFixed, Reminded
from roost.app.protocol.text import excerpt
from roost.app.repo.git import GitError, git
from roost.app.tools.dispatcher import definitions

_CACHE_BOUNDARY = re.compile(r"^__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__\r?$\n?", re.MULTILINE)
_GIT_SECONDS = 3
AUDIENCE = {
    False: "Nobody can answer questions or approve calls in this run.",
    True: "The user is now at a terminal, and can answer questions and approve calls.",
}


async def brief(session: Session) -> None:
    """Before a request: fix the prefix if there is none, or else add what has changed."""
    if session.context.prefix:
        if _date(session.state.last_request) != (today := _date(time.time())):
            session.record(Reminded(f"Today's date is now {today}."))
        return
    world, memory = session.world, await _start_up_memory(session)
    briefing = [await _surroundings(session), *_instructions(memory.files)]
    for feature in session.features:
        briefing += await feature.briefing()
    tools = definitions(
        (world.tools[name] for name in world.offered_tools()), session.launch.flags.tools or ()
    )
    session.record(
        PrefixFixed(_system_prompt(session), tools, briefing, sorted(memory.already_loaded))
    )


def warn_of_frozen_flags(session: Session) -> None:
    if not (prefix := session.context.prefix):
        return
    flags = session.launch.flags
    has_new_prompt = flags.system_prompt is not None and _system_prompt(session) != prefix.system
    has_new_tools = not {tool["name"] for tool in prefix.tools}.issuperset(flags.tools or ())
    for flag in ["--system-prompt"] * has_new_prompt + ["--tools"] * has_new_tools:
        session.live.advise(
            f"{flag} is not in effect yet: a conversation keeps its system prompt and gains no "
            "tools until it is compacted."
        )


async def remind_of_folder(session: Session, file: Path) -> None:
    """A subdirectory's instructions load when a file in it is first read or changed."""
    if file.parent == session.world.root:
        return
    memory = _memory(session)
    memory.already_loaded |= session.state.memory_files
    await asyncio.to_thread(memory.load_above, file, session.world.root)
    _report(session, memory)
    # Another call may have loaded them meanwhile.
    fresh = [f for f in memory.files if str(f.path.resolve()) not in session.state.memory_files]
    for text in _instructions(fresh):
        session.record(Reminded(text, memory_files=[str(f.path.resolve()) for f in fresh]))


def _system_prompt(session: Session) -> list[str]:
    custom = session.launch.flags.system_prompt
    parts = _CACHE_BOUNDARY.split(_default_prompt() if custom is None else custom, maxsplit=1)
    parts[-1] += "".join(
        f"\n\n{section}" for feature in session.features for section in feature.system_prompt()
    )
    return [part.strip() for part in parts if part.strip()]


@cache
def _default_prompt() -> str:
    return Path(__file__).with_name("system_prompt.md").read_text("utf-8")


def _date(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


async def _surroundings(session: Session) -> str:
    """Kept out of the system prompt, so that every session shares one cached prefix."""
    world = session.world
    facts = [
        f"Project directory: {world.root}",
        f"System: {os.uname().sysname} {os.uname().machine}",
        f"Today's date: {_date(time.time())}",
    ]
    if world.directory != world.root:
        facts.append(f"The shell is in: {world.directory}")
    if not session.launch.interactive:
        facts.append(AUDIENCE[False])
    if not checkout_of(world.root):
        facts.append("This is not a git repository.")
    elif world.settings.trust > Trust.NONE:
        with suppress(GitError):
            status = await git(
                world.root, world.env, "status", "--short", "--branch", timeout=_GIT_SECONDS
            )
            facts.append(f"git status, as of now:\n{excerpt(status, 1500)}")
    return "\n".join(facts)


def _memory(session: Session) -> Memory:
    world = session.world
    approved = decision(world.paths, trust_root(world.root), OUTSIDE_IMPORTS)
    return Memory(
        checkout_of(world.root) or world.root, world.paths, world.settings.values, bool(approved)
    )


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
                    Choice("no", "No", "confirm:no"),
                ),
                dismissal="no",
                reason="The project's instructions name these files. The model would see them.",
                selected=1,
            )
        )
        record_decision(
            world.paths, project, OUTSIDE_IMPORTS, bool(answer and answer.choice == "yes")
        )
        return await _start_up_memory(session)
    _report(session, memory)
    return memory


def _report(session: Session, memory: Memory) -> None:
    for warning in memory.warnings:
        session.live.advise(warning)
    for path in memory.held_back:
        session.live.advise(f"Did not load {path}: it is outside the project and was not approved.")


def _instructions(files: Iterable[MemoryFile]) -> list[str]:
    if not (sections := [f"# From {path}\n\n{text}" for path, text in files]):
        return []
    lead = (
        "The user keeps these instructions for agents. Follow them; later ones are more specific."
    )
    return ["\n\n".join([lead, *sections])]
