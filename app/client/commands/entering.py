"""What becomes of a line that is typed into a session's prompt."""

import re

from roost.app.client.commands.absent import why_absent
from roost.app.client.commands.registry import WHEN_BARE, Command, command_named
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.requests import Submit
from roost.app.protocol.topics.extensions import ListExtensions
from roost.app.protocol.topics.prompt import RunShell

# "/etc/hosts is wrong" is a prompt.
COMMAND_LINE = re.compile(r"(/[a-z][\w:-]*)(?:\s+(.*))?", re.DOTALL)


def command_in(text: str) -> Command | None:
    return command_named(match[1]) if (match := COMMAND_LINE.fullmatch(text.rstrip())) else None


def switches(text: str) -> bool:
    return bool((found := command_in(text)) and found.switches)


def must_wait(text: str) -> bool:
    """Whether this cannot join a running turn, as a prompt does, nor run beside it."""
    if not (match := COMMAND_LINE.fullmatch(text.rstrip())):
        return text.startswith("!")
    return not (found := command_named(match[1])) or found.waits


async def enter(session: SessionClient, text: str) -> None:
    """Act on what the user typed: run it if it is a command, or else send it."""
    if text.startswith("!"):
        await session.request(RunShell(session.id, text[1:].strip()))
    elif not (match := COMMAND_LINE.fullmatch(text.rstrip())):
        await session.request(Submit(session.id, text))
    elif not (found := command_named(match[1])):
        await _require_skill(session, match[1])
        await session.request(Submit(session.id, text))
    elif not match[2] and (bare := WHEN_BARE.get(found.names[0])):
        await bare(session)
    else:
        await found.run(session, match[1], match[2] or "")


async def _require_skill(session: SessionClient, name: str) -> None:
    skills = (await session.request(ListExtensions(session.launch, session.id))).skills
    # Only the engine can wait for a server, to learn its prompts.
    if not (name.startswith("/mcp__") or any(f"/{skill.name}" == name for skill in skills)):
        advice = "/help lists them; start with a space to send it as text."
        raise RoostError(why_absent(name) or f"Unknown command {name}. {advice}")
