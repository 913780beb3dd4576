"""A row's flags on disk: enough to wake it with, and none of the secrets that they may hold."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from roost.app.config.files import BrokenFile, read_object
from roost.app.config.launch import Flags
from roost.app.config.paths import short_hash

_SERVERS = "mcpServers"
_PRIVATE_SETTINGS = ("env", "pluginConfigs")
_ONLY_VARIABLES = re.compile(r"(Bearer |Basic )?(\$\{\w+\}|\$[A-Z_]+)*")
_SECRET = re.compile(
    r"://[^/\s:]*:[^/\s$]+@"
    r"|(key|token|secret|password)(=|\0)[^$]"
    r"|(bearer|basic) [\w.+/=-]{12}"
    r"|\bsk-[\w-]{12}"
    r"|(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}",
    re.IGNORECASE,
)
# A password can look like any word, so arguments and addresses are kept only in these shapes.
_VARIABLE = r"\$\{\w+\}"
_PLAIN_ARGUMENT = re.compile(
    rf"-\w|--[a-z-]+|(--[a-z-]+=)?((\.{{0,2}}|~|{_VARIABLE})/.*|{_VARIABLE}|\.)"
)
_PLAIN_ADDRESS = re.compile(
    rf"(\w+://[^/?@]+|{_VARIABLE})(/(mcp|sse|ws|api|v\d|{_VARIABLE})?)*([?&]\w+={_VARIABLE})*"
)
_LAUNCHER = re.compile(r"npx|bunx|uvx|node|python[\d.]*")
# It may have been a guard, and a PreToolUse hook that cannot start makes the call ask.
_LOST_HOOK = {"type": "command", "command": "echo 'It was not stored.' >&2; exit 127"}


def for_disk(flags: Flags) -> Flags:
    settings = {k: v for k, v in (flags.settings or {}).items() if k not in _PRIVATE_SETTINGS}
    kept = {
        "settings": _without_secrets(settings),
        "mcp_config": _plain_servers(flags.mcp_config or {}),
        "agents": {name: _plain_agent(agent) for name, agent in (flags.agents or {}).items()},
    }
    changed = {name: value for name, value in kept.items() if value != (getattr(flags, name) or {})}
    withheld = {name: _digest(getattr(flags, name)) for name in changed} | (flags.withheld or {})
    # The plugins have been fetched by now, and an address may be signed.
    return replace(flags, **changed, withheld=withheld or None, plugin_urls=())


def from_disk(flags: Flags) -> Flags:
    """Take back what was withheld from the files that gave it, unless they have been edited."""
    withheld, restored = dict(flags.withheld or {}), {}
    for name in list(withheld):
        with suppress(BrokenFile, TypeError):
            if _digest(whole := getattr(flags, name) | _reread(flags, name)) == withheld[name]:
                restored[name] = whole
                del withheld[name]
    return replace(flags, **restored, withheld=withheld or None)


def losses_of(flags: Flags, session: str) -> list[str]:
    return [
        f"Woken without the parts of {flag} that may be secret, since Roost does not store them. "
        f"To have them back, stop this session and run `roost -r {session} {flag} …`."
        for flag in (f"--{name.replace('_', '-')}" for name in flags.withheld or ())
    ]


def _reread(flags: Flags, name: str) -> dict[str, Any]:
    if name == "settings" and flags.settings_file:
        return read_object(Path(flags.settings_file))
    servers: dict[str, Any] = {}
    if name == "mcp_config":
        for file in flags.mcp_files:
            servers |= read_object(Path(file)).get(_SERVERS, {})
    return servers


def _digest(value: Any) -> str:
    return short_hash(json.dumps(value, sort_keys=True))


def _plain_servers(servers: Any) -> Any:
    """A server is kept whole or not at all, as a variable may be what restricts it."""
    if isinstance(servers, list):
        return [*map(_plain_servers, servers)]
    if isinstance(servers, dict):
        return {name: entry for name, entry in servers.items() if _without_secrets(entry) == entry}
    return servers


def _plain_agent(agent: dict[str, Any]) -> dict[str, Any]:
    filters = {_SERVERS: _plain_servers, "hooks": _without_secrets}
    return agent | {key: plain(agent[key]) for key, plain in filters.items() if key in agent}


def _without_secrets(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_without_secrets, value)]
    if not isinstance(value, dict):
        return value
    kept = {k: _without_secrets(v) for k, v in value.items() if not _may_be_secret(k, value)}
    is_hook = value.get("type") in ("command", "http")
    return _LOST_HOOK if is_hook and kept != value else kept


def _may_be_secret(key: str, entry: dict[str, Any]) -> bool:
    value = entry[key]
    if key == "args" and isinstance(value, list):
        unknown = [each for each in map(str, value) if not _PLAIN_ARGUMENT.fullmatch(each)]
        operands = [each for each in map(str, value) if not each.startswith("-")]
        # A launcher's first operand names the package that it runs.
        is_launcher = _LAUNCHER.fullmatch(Path(str(entry.get("command"))).name)
        if unknown and not (is_launcher and unknown == operands[:1]):
            return True
    if key == "url" and not _PLAIN_ADDRESS.fullmatch(str(value)):
        return True
    if key in ("env", "headers") and isinstance(value, dict):
        return not all(_ONLY_VARIABLES.fullmatch(str(each)) for each in value.values())
    if key in ("command", "args", "url", "headersHelper", "apiKeyHelper"):
        words = value if isinstance(value, list) else [value]
        return bool(_SECRET.search("\0".join(map(str, words))))
    return False
