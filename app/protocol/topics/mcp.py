"""MCP servers: how they are doing, and what the user can do about it."""

import re
from typing import Literal, get_args

from msgspec import Struct

from roost.app.config.errors import RoostError
from roost.app.protocol.records import Exchange
from roost.app.protocol.requests import Request
from roost.app.protocol.text import counted

Hold = Literal["disabled", "unapproved", "rejected", "untrusted", "blocked"]
"""Why a server is not started."""
ServerStatus = Literal["pending", "connected", "failed", "needs-auth", Hold]
ServerAction = Literal["reconnect", "enable", "disable", "login", "logout"]
COMMAND = re.compile(r"/(?P<name>mcp(?:__[\w-]+)?)(?P<rest>(?:\s.*)?)\Z", re.DOTALL)
STATUS_WORDS: dict[ServerStatus, str] = {
    "pending": "connecting",
    "connected": "connected",
    "failed": "failed",
    "needs-auth": "needs sign-in",
    "disabled": "disabled",
    "unapproved": "needs approval",
    "rejected": "not approved",
    "untrusted": "needs trust",
    "blocked": "blocked by policy",
}


def action_in(words: str) -> tuple[ServerAction, str]:
    """What follows `/mcp`: an action and its server."""
    given, _, server = words.strip().partition(" ")
    for action in get_args(ServerAction):
        if action == given and (server.strip() or action not in ("login", "logout")):
            return action, server.strip() or "all"
    raise RoostError(f"Give one of {', '.join(get_args(ServerAction))}, and a server's name.")


class PromptEntry(Struct, frozen=True):
    command: str
    argument_hint: str
    description: str


class ServerEntry(Struct, frozen=True):
    name: str
    status: ServerStatus
    error: str
    scope: str
    origin: str
    transport: str
    target: str
    """Its command or URL as written, so without the values of variables."""
    tools: dict[str, str]
    """Each one's description, by the server's own name for it."""
    prompts: dict[str, PromptEntry]
    resources: dict[str, str]
    """Each one's name, by its URI."""

    @property
    def counts(self) -> str:
        sizes = len(self.tools), len(self.prompts), len(self.resources)
        return ", ".join(map(counted, sizes, ("tool", "prompt", "resource")))

    def __str__(self) -> str:
        cause = "" if self.status == "disabled" else self.error
        return f"{self.name}: {STATUS_WORDS[self.status]}. {cause}".strip()


class Listing(Struct, frozen=True):
    servers: list[ServerEntry]
    problems: list[str]


class ListServers(Request[Listing], tag="mcp.list"):
    session: str
    waits: bool = False
    """Until each has connected or failed."""


class ManageServer(Request[str], tag="mcp.manage"):
    """Gives a sentence that says how it went. `all` stands for every server."""

    session: str
    action: ServerAction
    server: str


class ServersDescribed(Exchange, tag="mcp.described"):
    """A digest of what the model has been told of each server."""

    digests: dict[str, str]


class McpCommandTaken(Exchange, tag="mcp.command"):
    """The oldest prompt that starts with `/mcp` has been acted on."""
