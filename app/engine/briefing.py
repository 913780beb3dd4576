"""What the model is told besides the conversation: its instructions, tools and surroundings."""

import asyncio
import os
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from roost.app.config.env import switch
from roost.app.config.project import checkout_of
from roost.app.config.trust import Trust
from roost.app.engine.instructions import previewed_instructions, start_up_instructions
from roost.app.engine.session import Session
from roost.app.protocol.records import PrefixFixed, Reminded
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.conversation import SystemPromptChanged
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
    if prefix := session.context.prefix:
        if (
            not _keeps_system_prompt(session)
            and (system := _system_prompt(session)) != prefix.system
        ):
            session.record(SystemPromptChanged(system))
        if _date(session.state.last_request) != (today := _date(time.time())):
            session.record(Reminded(f"Today's date is now {today}."))
        return
    # Git takes the longest, so it runs beside the rest.
    surroundings = asyncio.create_task(_surroundings(session))
    try:
        briefing, files = await start_up_instructions(session)
        for feature in session.features:
            briefing += await feature.briefing()
        briefing.insert(0, await surroundings)
    finally:
        surroundings.cancel()
    session.record(_prefix(session, briefing, files))


async def previewed_prefix(session: Session) -> PrefixFixed:
    """Most of what the first request will start with. Nothing is fixed by looking."""
    return _prefix(session, await previewed_instructions(session), [])


def _prefix(session: Session, briefing: list[str], files: list[str]) -> PrefixFixed:
    offered = (session.world.tools[name] for name in session.world.offered_tools())
    tools = definitions(offered, session.launch.flags.tools or ())
    return PrefixFixed(_system_prompt(session), tools, briefing, files)


def warn_of_frozen_flags(session: Session) -> None:
    if not (prefix := session.context.prefix):
        return
    flags = session.launch.flags
    is_stale = _keeps_system_prompt(session) and _system_prompt(session) != prefix.system
    appended = (flags.append_system_prompt or "").strip()
    has_new_tools = not {tool["name"] for tool in prefix.tools}.issuperset(flags.tools or ())
    waiting = {
        "--system-prompt": is_stale and flags.system_prompt is not None,
        "--append-system-prompt": is_stale and appended not in "".join(prefix.system),
        "--tools": has_new_tools,
    }
    for flag in filter(waiting.get, waiting):
        session.live.advise(
            f"{flag} is not in effect yet: a conversation keeps its system prompt and gains no "
            "tools until it is compacted."
        )


def _keeps_system_prompt(session: Session) -> bool:
    chosen = session.launch.flags.system_prompt_snapshot
    return chosen == "on" if chosen else not session.launch.is_bare


def _system_prompt(session: Session) -> list[str]:
    custom = session.launch.flags.system_prompt
    core = _default_prompt()
    for feature in session.features:
        core = feature.core_prompt(core)
    parts = _CACHE_BOUNDARY.split(core if custom is None else custom, maxsplit=1)
    parts[-1] += "".join(
        f"\n\n{section}" for feature in session.features for section in feature.system_prompt()
    )
    if not session.parent:
        parts[-1] += f"\n\n{session.launch.flags.append_system_prompt or ''}"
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
    if not session.launch.can_ask:
        facts.append(AUDIENCE[False])
    if not checkout_of(world.root):
        facts.append("This is not a git repository.")
    elif world.settings.trust > Trust.NONE and not switch(
        world.settings.env, "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS"
    ):
        with suppress(GitError):
            status = await git(
                world.root, world.env, "status", "--short", "--branch", timeout=_GIT_SECONDS
            )
            facts.append(f"git status, as of now:\n{excerpt(status, 1500)}")
    return "\n".join(facts)
