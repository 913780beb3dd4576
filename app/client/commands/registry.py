import inspect
import re
from collections.abc import Awaitable, Callable
from functools import cache
from typing import NamedTuple, TypeVar

from roost.app.client.commands.absent import why_absent
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.imports import import_all
from roost.app.protocol.dialogs import Choice, Dialog
from roost.app.protocol.requests import Submit
from roost.app.protocol.topics.extensions import ListExtensions
from roost.app.protocol.topics.prompt import RunShell

Function = TypeVar("Function", bound=Callable[..., Awaitable[None]])
# "/etc/hosts is wrong" is a prompt.
COMMAND_LINE = re.compile(r"(/[a-z][\w:-]*)(?:\s+(.*))?", re.DOTALL)


class Command(NamedTuple):
    names: tuple[str, ...]
    argument: str | None
    description: str
    run: Callable[..., Awaitable[None]]
    waits: bool = False

    @property
    def usage(self) -> str:
        return self.names[0] + (f" [{self.argument}]" if self.argument else "")


_COMMANDS: list[Command] = []


@cache
def all_commands() -> list[Command]:
    """In order of name. Their modules, and all that those need, load only now."""
    import_all(__package__)
    return sorted(_COMMANDS, key=lambda entry: entry.names[0])


def command_named(name: str) -> Command | None:
    return next((entry for entry in all_commands() if name in entry.names), None)


def command(*names: str, waits: bool = False) -> Callable[[Function], Function]:
    """Register a command. Its signature and docstring are its usage and help.

    One that `waits` is queued until a running turn has ended.
    """

    def register(function: Function) -> Function:
        _, *rest = inspect.signature(function).parameters
        argument, description = rest[0] if rest else None, inspect.getdoc(function) or ""
        _COMMANDS.append(Command(names, argument, description, function, waits))
        return function

    return register


def must_wait(text: str) -> bool:
    """Whether this cannot join a running turn, as a prompt does, nor run beside it."""
    if not (match := COMMAND_LINE.fullmatch(text.rstrip())):
        return text.startswith("!")
    return not (found := command_named(match[1])) or found.waits


async def enter(session: SessionClient, text: str) -> None:
    """Act on what the user typed: run it if it is a command, or else send it."""
    if text.startswith("!"):
        await session.request(RunShell(session.id, text[1:].strip()))
        return
    if not (match := COMMAND_LINE.fullmatch(text.rstrip())):
        await session.request(Submit(session.id, text))
        return
    name, argument = match.groups()
    if not (found := command_named(name)):
        skills = (await session.request(ListExtensions(session.launch, session.id))).skills
        # Only the engine can wait for a server, to learn its prompts.
        if not (name.startswith("/mcp__") or any(f"/{skill.name}" == name for skill in skills)):
            advice = "/help lists them; start with a space to send it as text."
            raise RoostError(why_absent(name) or f"Unknown command {name}. {advice}")
        await session.request(Submit(session.id, text))
        return
    if argument and not found.argument:
        raise RoostError(f"{name} takes no argument.")
    await found.run(session, *([argument] if argument else []))


async def choose(
    session: SessionClient, title: str, options: tuple[str, ...], given: str, current: str
) -> str | None:
    """The option that was typed after a command, or else one picked from a list."""
    if given and given not in options:
        raise RoostError(f"Choose from {', '.join(options)}.")
    if given:
        return given
    choices = tuple(
        Choice(option, option + (" (current)" if option == current else "")) for option in options
    )
    selected = options.index(current) if current in options else 0
    answer = await session.front_end.ask(Dialog(title, (), choices, "", selected=selected))
    return answer.choice or None
