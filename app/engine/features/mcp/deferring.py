"""Which of the servers' tools every request defines. The rest go through the dispatcher."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from roost.app.engine.context import BYTES_PER_TOKEN
from roost.app.engine.features.mcp.calls import McpCall

_SETTING = re.compile(r"auto(?::(\d{1,3}))?")
_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_LARGEST_PERCENT = 25


def loaded_upfront(
    tools: Mapping[str, type[McpCall]], wanted: set[str], env: Mapping[str, str], window: int
) -> set[str]:
    """`wanted` are those that ask never to be deferred. Checking schemas blocks."""
    for names, percent in ((set(tools), _percent(env)), (wanted, _LARGEST_PERCENT)):
        definitions = [tools[name].definition() for name in names] if percent else []
        if percent and len(json.dumps(definitions)) <= window * BYTES_PER_TOKEN * percent / 100:
            return {each["name"] for each in definitions if _is_acceptable(each)}
    return set()


def _percent(env: Mapping[str, str]) -> int:
    """How much of the context the definitions may take before they are deferred."""
    value = env.get("ENABLE_TOOL_SEARCH", "").strip().lower()
    if match := _SETTING.fullmatch(value):
        return min(int(match[1] or 10), 100)
    if value:
        return _LARGEST_PERCENT if value in ("0", "false", "no", "off") else 0
    host = urlsplit(env.get("ANTHROPIC_BASE_URL", "")).hostname
    return 0 if host in (None, "api.anthropic.com") else _LARGEST_PERCENT


def _is_acceptable(definition: dict[str, Any]) -> bool:
    """One definition that the API refuses would fail every request of the conversation."""
    from jsonschema import Draft202012Validator

    schema, checker = definition["input_schema"], Draft202012Validator
    names = (definition["name"], *schema["properties"])
    return all(map(_NAME.fullmatch, names)) and checker(checker.META_SCHEMA).is_valid(schema)
