"""The table of commands. Print mode reads it too, so it loads no front end."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import NamedTuple, TypeVar

from roost.app.config.errors import RoostError
from roost.app.config.imports import import_all

Run = Callable[..., Awaitable[None]]
Function = TypeVar("Function", bound=Run)
_SCRIPTABLE = f"{__package__}.scriptable"


class Command(NamedTuple):
    names: tuple[str, ...]
    argument: str | None
    description: str
    function: Run
    waits: bool = False
    switches: bool = False

    @property
    def usage(self) -> str:
        return self.names[0] + (f" [{self.argument}]" if self.argument else "")

    async def run(self, session: object, name: str, argument: str) -> None:
        if argument and not self.argument:
            raise RoostError(f"{name} takes no argument.")
        await self.function(session, *([argument] if argument else []))


_COMMANDS: list[Command] = []
WHEN_BARE: dict[str, Run] = {}


@cache
def all_commands() -> list[Command]:
    """In order of name. Their modules, and all that those need, load only now."""
    import_all(_SCRIPTABLE)
    import_all(__package__)
    return sorted(_COMMANDS)


@cache
def scriptable_commands() -> list[Command]:
    import_all(_SCRIPTABLE)
    return sorted(each for each in _COMMANDS if each.function.__module__.startswith(_SCRIPTABLE))


def command_named(name: str) -> Command | None:
    return next((entry for entry in all_commands() if name in entry.names), None)


def command(
    *names: str, waits: bool = False, switches: bool = False
) -> Callable[[Function], Function]:
    """Register a command. Its signature and docstring are its usage and help.

    One that `waits` is queued until a running turn has ended. One that `switches` may put another
    conversation in this one's place, which is then given what is entered after it.
    """

    def register(function: Function) -> Function:
        code = function.__code__  # `inspect` is too slow an import for print mode.
        argument = code.co_varnames[1] if code.co_argcount > 1 else None
        description = function.__doc__ or ""
        _COMMANDS.append(Command(names, argument, description, function, waits, switches))
        return function

    return register


def when_bare(name: str) -> Callable[[Function], Function]:
    """Register what a screen does for a scriptable command that is given no argument."""

    def register(function: Function) -> Function:
        WHEN_BARE[name] = function
        return function

    return register
