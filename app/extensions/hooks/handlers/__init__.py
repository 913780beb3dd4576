"""The types of hook. A new one is a module here and an entry in `HANDLERS`."""

from roost.app.extensions.hooks.handlers.base import Handler
from roost.app.extensions.hooks.handlers.command import Command
from roost.app.extensions.hooks.handlers.http import Http
from roost.app.extensions.hooks.handlers.mcp_tool import McpTool
from roost.app.extensions.hooks.handlers.model import AgentCheck, PromptCheck

HANDLERS: dict[str, type[Handler]] = {
    "command": Command,
    "http": Http,
    "mcp_tool": McpTool,
    "prompt": PromptCheck,
    "agent": AgentCheck,
}


def kind_of(handler: Handler) -> str:
    return next((name for name, shape in HANDLERS.items() if type(handler) is shape), "callback")
