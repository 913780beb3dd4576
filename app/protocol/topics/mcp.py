"""MCP servers: how they are doing, and what the user can do about it."""

from typing import Literal

from msgspec import Struct

from roost.app.protocol.records import Exchange
from roost.app.protocol.requests import Request

Hold = Literal["disabled", "unapproved", "rejected", "untrusted", "blocked"]
"""Why a server is not started."""
ServerStatus = Literal["pending", "connected", "failed", "needs-auth", Hold]
ServerAction = Literal["reconnect", "enable", "disable", "login", "logout"]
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
    prompts: list[str]
    resources: int


class ListServers(Request[list[ServerEntry]], tag="mcp.list"):
    session: str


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
