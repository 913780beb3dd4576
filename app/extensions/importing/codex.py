"""Codex's configuration. A project's AGENTS.md needs no import, as Roost reads it in place."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from roost.app.config.plugins.manifest import Json, shaped
from roost.app.extensions.documents import read_document
from roost.app.extensions.importing.offers import Offer, Server, Site, Text, read_toml


class _Server(Struct, frozen=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    bearer_token_env_var: str = ""
    http_headers: dict[str, str] = {}
    env_http_headers: dict[str, str] = {}
    tool_timeout_sec: float = 0
    enabled: bool = True
    enabled_tools: list[str] | None = None
    disabled_tools: list[str] = []


class _Agent(Struct, frozen=True):
    developer_instructions: str
    description: str
    name: str = ""
    sandbox_mode: str = ""


def offers(site: Site) -> Iterator[Offer]:
    moved = None if site.is_project else site.launch.env.get("CODEX_HOME")
    folder = Path(site.launch.directory, moved) if moved else site.root / ".codex"
    if not site.is_project:
        override = folder / "AGENTS.override.md"
        yield from site.instructions(
            override if override.exists() else folder / "AGENTS.md", "codex"
        )
    yield from site.servers(folder / "config.toml", _servers, _server)
    yield from site.texts("command", folder / "prompts", "*.md", _prompt)
    yield from site.texts("agent", folder / "agents", "*.toml", _agent)
    yield from site.skills(folder / "skills", site.root / ".agents/skills")


def _servers(path: Path) -> Json:
    return shaped(read_toml(path).get("mcp_servers", {}), Json, path)


def _server(definition: Any) -> Server:
    given = shaped(definition, _Server, "its entry")
    headers = given.http_headers | {k: f"${{{v}}}" for k, v in given.env_http_headers.items()}
    if given.bearer_token_env_var:
        headers["Authorization"] = f"Bearer ${{{given.bearer_token_env_var}}}"
    entry: Json = {"command": given.command, "args": given.args, "env": given.env}
    if given.url:
        entry = {"type": "http", "url": given.url, "headers": headers}
    entry["timeout"] = given.tool_timeout_sec * 1000 or None
    caveat = "" if given.enabled_tools is None else "with all its tools, not only enabled_tools"
    return Server(entry, given.cwd, given.disabled_tools, given.enabled, caveat)


def _prompt(path: Path) -> Text:
    """Codex counts arguments from 1, and takes `NAME=value` ones."""
    document, named = read_document(path), dict[str, None]()

    def placeholder(match: re.Match[str]) -> str:
        dollar, digit, name = match.groups()
        if dollar is not None:
            return "\\$" if re.match(r"\d|ARGUMENTS", match.string[match.end() :]) else "$"
        if digit:
            return f"${int(digit) - 1}"
        named[name] = None
        return match[0]

    body = re.sub(r"\$(?:(\$)|([1-9])|([A-Z][A-Z0-9_]*))", placeholder, document.body)
    fields = {key: document.meta.get(key) for key in ("description", "argument-hint")}
    fields["disable-model-invocation"] = True
    if names := [name for name in named if name != "ARGUMENTS"]:
        hint = " ".join(f"<{name}>" for name in names)
        fields |= {"arguments": names, "argument-hint": hint}
        return Text(body, fields, f"it takes {hint} in that order, without NAME=")
    return Text(body, fields)


def _agent(path: Path) -> Text:
    agent = shaped(read_toml(path), _Agent, path)
    fields = {"name": agent.name or path.stem, "description": agent.description}
    if agent.sandbox_mode == "read-only":
        fields["tools"] = "Read, Grep, Glob"
    return Text(agent.developer_instructions, fields)
