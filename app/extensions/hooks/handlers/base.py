"""What all types of hook share."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol

from msgspec import Meta, Struct, field

from roost.app.config.errors import RoostError
from roost.app.config.schema import Values
from roost.app.protocol.records import Event

LONGEST_OUTPUT = 4 << 20


class HookFailed(RoostError):
    """The hook gave no answer. The message completes "The hook …"."""


class Judge(Protocol):
    """The models that a hook may consult. Both return the answer's text."""

    async def ask_model(
        self, system: str, text: str, schema: dict[str, Any], model: str | None
    ) -> str: ...

    async def ask_agent(self, system: str, text: str, model: str | None) -> str: ...


class Caller(Protocol):
    """The program that runs the session."""

    def tell(self, event: Event) -> None: ...

    async def ask(self, request: dict[str, Any]) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Occasion:
    """One firing of an event."""

    event: str
    input: dict[str, Any]
    directory: Path
    env: Mapping[str, str]
    umask: int
    settings: Values
    placeholders: Mapping[str, str]
    judge: Judge | None = None
    caller: Caller | None = None
    call_tool: Callable[[str, str, dict[str, Any]], Awaitable[dict[str, Any]]] | None = None
    """Takes an MCP server, one of its tools, and the input."""

    def as_json(self) -> str:
        return json.dumps(self.input, ensure_ascii=False)

    def as_bytes(self) -> bytes:
        return f"{self.as_json()}\n".encode(errors="replace")


@dataclass(frozen=True)
class Exit:
    """Every type of hook answers as a command would."""

    code: int = 0
    stdout: str = ""
    stderr: str = ""


class Handler(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    usual_timeout: ClassVar[float] = 600
    asks_model: ClassVar[bool] = False

    timeout: Annotated[float, Meta(gt=0, le=1e9)] | None = None
    status_message: str = ""
    once: bool = False
    condition: str | None = field(default=None, name="if")

    @property
    def label(self) -> str:
        """What the user would know it by."""
        raise NotImplementedError

    @property
    def is_async(self) -> bool:
        return False

    @property
    def wakes(self) -> bool:
        """Whether exit code 2, in the background, starts a turn."""
        return False

    @property
    def blocks_on_failure(self) -> bool:
        return False

    async def run(self, occasion: Occasion) -> Exit:
        raise NotImplementedError
