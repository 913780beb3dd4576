"""Gemini CLI's configuration."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from roost.app.config.files import BrokenFile, parse_object
from roost.app.config.plugins.manifest import Json, shaped
from roost.app.extensions.documents import read_document, read_text
from roost.app.extensions.importing.offers import Offer, Server, Site, Text, read_toml

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_SHELL = re.compile(r"!\{((?:[^{}]|\{[^{}]*\})*)\}")
_TOOLS = {
    "read_file": "Read",
    "read_many_files": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "glob": "Glob",
    "list_directory": "Glob",
    "grep_search": "Grep",
    "search_file_content": "Grep",
    "run_shell_command": "Bash",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "*": "*",
}


class _Server(Struct, frozen=True, rename="camel"):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    http_url: str = ""
    type: str = "sse"
    headers: dict[str, str] = {}
    timeout: float | None = None
    include_tools: list[str] | None = None
    exclude_tools: list[str] = []


class _Command(Struct, frozen=True):
    prompt: str
    description: str = ""


class _Agent(Struct, frozen=True):
    name: str
    description: str
    tools: list[str] | None = None
    max_turns: str = ""


def offers(site: Site) -> Iterator[Offer]:
    folder = site.root / ".gemini"
    yield from site.instructions((site.root if site.is_project else folder) / "GEMINI.md", "gemini")
    yield from site.servers(folder / "settings.json", _servers, _server)
    yield from site.texts("command", folder / "commands", "**/*.toml", _command)
    yield from site.texts("agent", folder / "agents", "*.md", _agent)
    yield from site.skills(folder / "skills")


def _servers(path: Path) -> Json:
    text = _STRING_OR_COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), read_text(path))
    return shaped(parse_object(text.encode(), path).get("mcpServers", {}), Json, path)


def _server(definition: Any) -> Server:
    given = shaped(definition, _Server, "its entry")
    entry: Json = {
        "command": _braced(given.command),
        "args": [*map(_braced, given.args)],
        "env": {name: _braced(value) for name, value in given.env.items()},
    }
    if url := given.http_url or given.url:
        headers = {name: _braced(value) for name, value in given.headers.items()}
        kind = "http" if given.http_url else given.type
        entry = {"type": kind, "url": _braced(url), "headers": headers}
    caveat = "" if given.include_tools is None else "with all its tools, not only includeTools"
    return Server(entry | {"timeout": given.timeout}, given.cwd, given.exclude_tools, True, caveat)


def _braced(text: str) -> str:
    return re.sub(r"\$([A-Za-z_]\w*)", r"${\1}", text)


def _command(path: Path) -> Text:
    command = shaped(read_toml(path), _Command, path)
    body = re.sub(r"\$(?=\d+\b|ARGUMENTS)", r"\\$", command.prompt).replace(
        "{{args}}", "$ARGUMENTS"
    )
    body, shells = _SHELL.subn(_shell, re.sub(r"@\{([^{}]+)\}", r"@\1", body))
    fields = {"description": command.description, "disable-model-invocation": True}
    return Text(body, fields, "its shell commands run only if a rule allows them" if shells else "")


def _shell(match: re.Match[str]) -> str:
    """Gemini makes the arguments one word."""
    command = re.sub(r"(?<![\\\"'])\$ARGUMENTS", '"$ARGUMENTS"', match[1].strip())
    if "`" in command or "\n" in command:
        return f"\n```!\n{command}\n```\n"
    is_apart = not match.string[: match.start()][-1:].strip()
    return f"{'' if is_apart else ' '}!`{command}`"


def _agent(path: Path) -> Text:
    if (document := read_document(path)).problem:
        raise BrokenFile(path, document.problem)
    agent, caveat = shaped(document.meta, _Agent, path), ""
    fields: Json = {"name": agent.name, "description": agent.description}
    fields["maxTurns"] = agent.max_turns
    if agent.tools is not None:
        fields["tools"] = list(
            dict.fromkeys(_TOOLS[tool] for tool in agent.tools if tool in _TOOLS)
        )
        if unknown := [tool for tool in agent.tools if tool not in _TOOLS]:
            caveat = f"without {', '.join(unknown)}"
    return Text(document.body, fields, caveat)
