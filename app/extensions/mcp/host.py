"""What a server gets from whoever runs it: a session, or a command such as `roost mcp list`."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.launch import Launch
from roost.app.config.units import size_label
from roost.app.extensions.mcp.definitions import Definition

LARGEST_MESSAGE = 16 << 20
TOO_LARGE = f"It sent a message of over {size_label(LARGEST_MESSAGE)}."
Json = dict[str, Any]


class ServerError(RoostError):
    """The message is about the server, which it calls "it"."""


class NeedsSignIn(ServerError):
    def __init__(self, challenge: Any = None) -> None:
        super().__init__("It needs you to sign in.")
        self.challenge = challenge


class Channel(NamedTuple):
    """JSON-RPC messages as text. `incoming` may raise a `ServerError` to say why it has ended."""

    incoming: AsyncIterator[str | bytes]
    send: Callable[[str], Awaitable[None]]
    remarks: Callable[[], str] = lambda: ""
    """What the server has said outside the protocol, which may explain a failure."""


Carrier = Callable[[Definition, "Host"], AbstractAsyncContextManager[Channel]]


async def _nobody_answers(server: str, request: Json) -> Json:
    return {"action": "cancel"}


@dataclass
class Host:
    launch: Launch
    env: Callable[[], Mapping[str, str]]
    roots: Callable[[], list[Path]]
    owner: str
    """Marks the processes of its servers."""
    may_have_strays: bool = False
    """An earlier worker may have left some behind."""
    elicit: Callable[[str, Json], Awaitable[Json]] = _nobody_answers
    carriers: dict[str, Carrier] = field(default_factory=dict)
    """Transports by `type`, besides those that every host has."""

    def folder_for(self, server: Definition) -> str:
        if not server.keeps_out:
            return self.launch.directory
        return str(make_private_folder(self.launch.paths.cache / "nowhere"))

    def env_for(self, server: Definition) -> dict[str, str]:
        # A plugin's options may be secrets, and go only where it puts them.
        places = {name: value for name, value in server.variables.items() if "." not in name}
        folders = {"PWD": self.folder_for(server), "CLAUDE_PROJECT_DIR": self.launch.directory}
        return {**self.env(), **folders, **places}
