"""What may be said of a session: content only if asked for, and secrets never."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from roost.app.config.env import switch
from roost.app.config.secrets import MASK

Consent = Literal["USER_PROMPTS", "ASSISTANT_RESPONSES", "TOOL_DETAILS", "TOOL_CONTENT"]
REDACTED = "<REDACTED>"
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|HEADERS", re.IGNORECASE)
_SHORTEST_SECRET = 8
_SECRET_SHAPE = re.compile(
    r"\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|ASIA)[\w-]{16,}"
    r"|(?P<label>\b(?:Bearer|Basic) (?=[\w.~+/=-]{12})"
    r"|(?i:api[_-]?key|token|secret|password)\\?[\"']?(?:=|: ?)\\?[\"']?)[^\s\"'\\&,]{6,}"
    r"|(?P<scheme>://)[^\s/@]{1,500}(?=@)"
)
# A secret that straddles a cut must be whole when it is looked for.
_LONGEST_SECRET = 8192


class Private(NamedTuple):
    """Text that is exported only with `OTEL_LOG_<needs>`."""

    text: str
    otherwise: str | None = None
    needs: Consent = "TOOL_DETAILS"


Value = str | int | float | bool
Facts = Mapping[str, Value | Private | None]
"""Attributes. Those that are None are left out."""


def consents_in(env: Mapping[str, str]) -> set[Consent]:
    prompts = switch(env, "OTEL_LOG_USER_PROMPTS")
    defaults: dict[Consent, bool] = {
        "USER_PROMPTS": False,
        "ASSISTANT_RESPONSES": prompts,
        "TOOL_DETAILS": False,
        "TOOL_CONTENT": False,
    }
    return {name for name, default in defaults.items() if switch(env, f"OTEL_LOG_{name}", default)}


def tool_name(name: str) -> str | Private:
    """An MCP tool's name gives away its server's."""
    return Private(name, "mcp_tool") if name.startswith("mcp__") else name


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def secrets_in(env: Mapping[str, str]) -> list[str]:
    """Longest first, each also as it would be spelt in JSON."""
    values = [value for name, value in env.items() if _SECRET_NAME.search(name)]
    for name in (name for name in env if name.endswith("HEADERS")):
        values += re.findall(r"[=:] *([^,\n]+)", env[name])
    spellings = {form for value in values for form in (value, as_json(value)[1:-1])}
    return sorted((s for s in spellings if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)


def masked(text: str, secrets: list[str], limit: int | None = None) -> str:
    text = text if limit is None else text[: limit + _LONGEST_SECRET]
    for secret in secrets:
        text = text.replace(secret, MASK)
    text = _SECRET_SHAPE.sub(lambda m: (m["label"] or m["scheme"] or "") + MASK, text)
    if limit is not None and len(text) > limit:
        text = f"{text[:limit]}… [cut]"
    return text.encode(errors="replace").decode()
