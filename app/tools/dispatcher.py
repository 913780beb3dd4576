"""Seldom-used tools sit behind one definition, because every request pays for every definition."""

from collections.abc import Iterable
from typing import Any

import msgspec

from roost.app.protocol.records import DISPATCHER
from roost.app.tools.base import Tool, description_of

_DESCRIPTION = (
    "Call one of the tools below. Before you first use one, send its name alone to get its "
    "instructions and input schema."
)
_INPUT = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "input": {"type": "object"}},
    "required": ["name"],
}


def definitions(tools: Iterable[type[Tool]], named: Iterable[str]) -> list[dict[str, Any]]:
    """A tool that the user has `named` is offered directly, however rare."""
    direct, rare = [], []
    for tool in tools:
        if tool.is_rare and tool.__name__ not in named:
            rare.append(tool)
        else:
            direct.append(tool.definition())
    if rare:
        listed = (headline(tool) for tool in rare if not tool.is_external)
        description = "\n".join([_DESCRIPTION, *listed])
        direct.append({"name": DISPATCHER, "description": description, "input_schema": _INPUT})
    return direct


def headline(tool: type[Tool]) -> str:
    first_paragraph = description_of(tool).partition("\n")[0]
    return f"- {tool.__name__}: {first_paragraph}"


def manual(tool: type[Tool]) -> str:
    return msgspec.json.encode(tool.definition()).decode()
