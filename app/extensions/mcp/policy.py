"""`allowedMcpServers` and `deniedMcpServers`, which bind servers from every source."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

import msgspec

from roost.app.config.launch import Launch
from roost.app.config.schema import ServerRule
from roost.app.config.settings import Settings
from roost.app.extensions.mcp.definitions import Definition, expand
from roost.app.permissions.patterns import matches_wildcard

_URL_PATTERN = re.compile(r"(?:([^/]*)://)?([^/]*?)(?::([\d*]+))?(/.*)?", re.DOTALL)
_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}


def is_permitted(server: Definition, launch: Launch, settings: Settings) -> bool:
    # Not the settings' environment, or a project could change what a rule means.
    env, values = launch.env, settings.values
    if any(_matches(rule, server, env) for rule in values.denied_mcp_servers):
        return False
    allowed = values.allowed_mcp_servers
    if values.allow_managed_mcp_servers_only:
        lists = [e.value for e in settings.entries if e.key == "allowedMcpServers" and e.is_managed]
        rules = [rule for each in lists for rule in each]
        allowed = msgspec.convert(rules, list[ServerRule]) if lists else None
    if allowed is None:
        return True
    # Anyone can give a server any name, so a name counts only if nothing stricter is listed.
    strict = [r for r in allowed if (r.server_url if server.spec.is_remote else r.server_command)]
    return any(_matches(rule, server, env) for rule in strict or allowed)


def _matches(rule: ServerRule, server: Definition, env: Mapping[str, str]) -> bool:
    spec = server.spec
    if rule.server_url:
        return spec.is_remote and url_matches(expand(rule.server_url, env), spec.url)
    if rule.server_command:
        return spec.type == "stdio" and spec.argv == [expand(w, env) for w in rule.server_command]
    return rule.server_name == server.name


def url_matches(pattern: str, url: str) -> bool:
    """Part by part, so that a star in the host cannot reach into the path."""
    match, parts = _URL_PATTERN.fullmatch(pattern), urlsplit(url)
    assert match
    scheme, host, port, path = match.groups()
    usual_port = "*" if host == "*" else str(_PORTS[parts.scheme])
    query = f"?{parts.query}" if "?" in pattern else ""
    return (
        matches_wildcard((scheme or "*").lower(), parts.scheme)
        and matches_wildcard(
            host.lower().strip("[]").rstrip("."), (parts.hostname or "").rstrip(".")
        )
        and matches_wildcard(port or usual_port, str(parts.port or _PORTS[parts.scheme]))
        and matches_wildcard(path or "*", _resolved(parts.path) + query)
    )


def _resolved(path: str) -> str:
    kept: list[str] = []
    for segment in unquote(path).split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(kept)
