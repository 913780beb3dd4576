"""Hooks that call a tool of one of the session's MCP servers."""

import json
import re
from typing import Any

from msgspec import field

from roost.app.config.errors import RoostError
from roost.app.extensions.hooks.handlers.base import Exit, Handler, HookFailed, Occasion

_FIELD = re.compile(r"\$\{([\w.]+)\}")


class McpTool(Handler, frozen=True, kw_only=True):
    server: str
    tool: str
    input: dict[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.server}:{self.tool}"

    async def run(self, occasion: Occasion) -> Exit:
        if not occasion.call_tool:
            raise HookFailed("needs a loaded session, for its MCP server")
        arguments = _filled(self.input, occasion.input)
        try:
            answer = await occasion.call_tool(self.server, self.tool, arguments)
        except RoostError as error:
            raise HookFailed(f"could not be called. {error}") from None
        text = "\n".join(block["text"] for block in answer["content"] if "text" in block)
        return Exit(1, stderr=text) if answer.get("isError") else Exit(0, text)


def _filled(value: Any, event: dict[str, Any]) -> Any:
    """`${tool_input.command}` stands for that field of the event."""

    def look_up(match: re.Match[str]) -> str:
        found: Any = event
        for key in match[1].split("."):
            found = found.get(key, "") if isinstance(found, dict) else ""
        return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)

    if isinstance(value, dict):
        return {key: _filled(item, event) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, event) for item in value]
    return _FIELD.sub(look_up, value) if isinstance(value, str) else value
