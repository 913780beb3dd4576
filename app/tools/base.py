"""A tool is its arguments. Its docstring and annotations are what the model sees."""

import asyncio
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Self

import msgspec
from msgspec import Struct

from roost.app.model.structured import schema_of
from roost.app.permissions.effects import Effect, Harmless
from roost.app.protocol.dialogs import Body
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace


@dataclass(frozen=True)
class Invocation:
    id: str
    workspace: Workspace
    show_output: Callable[[str], None]
    abandoned: asyncio.Event = field(default_factory=asyncio.Event)
    """Set by an interrupt, which does not cancel a tool that writes."""


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    read_only: ClassVar[bool] = False
    """It may run beside other such calls, and be abandoned at any point."""
    outlives_worker: ClassVar[bool] = False
    """Its work goes on in another process, and `rejoin` can pick it up."""
    is_rare: ClassVar[bool] = False
    """It sits behind the dispatcher, which shows only its docstring's first paragraph."""
    is_external: ClassVar[bool] = False
    """It comes and goes with MCP servers: `--tools` leaves it be, and the dispatcher omits it."""

    @classmethod
    def definition(cls) -> dict[str, Any]:
        return _definition(cls)

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> Self:
        return msgspec.convert(arguments, cls, strict=False)

    def subject(self, workspace: Workspace) -> str:
        """The file or command that the call is about."""
        raise NotImplementedError

    def effect(self, workspace: Workspace) -> Effect:
        raise NotImplementedError

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        """The title and body of the permission question. Raises if the call cannot work."""
        return f"Read {self.subject(workspace)}?", ()

    async def run(self, call: Invocation) -> Result:
        raise NotImplementedError

    async def rejoin(self, call: Invocation) -> Result | None:
        """Finish a call that an earlier worker started. None if its outcome cannot be known."""
        return await self.run(call) if self.read_only else None


class BookkeepingTool(Tool, frozen=True):
    """A seldom-used tool that touches only the session's own state, so it needs no permission."""

    is_rare: ClassVar[bool] = True

    def subject(self, workspace: Workspace) -> str:
        return ""

    def effect(self, workspace: Workspace) -> Harmless:
        return Harmless()


@cache
def description_of(tool: type[Tool]) -> str:
    return re.sub(r"\n(?![\n-])\s*", " ", inspect.getdoc(tool) or "").replace("\n ", "\n")


@cache
def _definition(tool: type[Tool]) -> dict[str, Any]:
    description, schema = description_of(tool), schema_of(tool)
    return {"name": tool.__name__, "description": description, "input_schema": schema}
