"""What managed settings forbid of plugins, and what they allow only through plugins."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags
from roost.app.config.schema import Values

Origin = Mapping[str, Any]


def refusal_of(source: Origin, values: Values) -> str:
    """Why a marketplace with this source may not be used, if it may not."""
    if any(_blocks(rule, source) for rule in values.blocked_marketplaces):
        return "Managed settings block this source (blockedMarketplaces)."
    allowed = values.strict_known_marketplaces
    if allowed is not None and not any(_allows(rule, source) for rule in allowed):
        return "Managed settings do not list this source (strictKnownMarketplaces)."
    return ""


def require_allowed(name: str, source: Origin, values: Values) -> None:
    if refusal := refusal_of(source, values):
        raise RoostError(f"{name}: {refusal}")


def is_plugin_only(values: Values, part: str) -> bool:
    """Whether `skills`, `agents`, `hooks` or `mcp` may not come from the user or the project."""
    locked = values.strict_plugin_only_customization
    return locked if isinstance(locked, bool) else part in locked


def refuse_sideloading(flags: Flags, values: Values) -> None:
    # A host program's own tools are no process that the policy could object to.
    servers = [entry for entry in (flags.mcp_config or {}).values() if not _is_hosted(entry)]
    given = {
        "--plugin-dir": flags.plugin_dirs,
        "--plugin-url": flags.plugin_urls,
        "--agents": flags.agents,
        "--mcp-config": servers,
    }
    if values.disable_sideload_flags and (used := [flag for flag in given if given[flag]]):
        raise RoostError(f"Managed settings forbid {' and '.join(used)} (disableSideloadFlags).")


def _is_hosted(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("type") == "sdk"


def _allows(rule: Origin, source: Origin) -> bool:
    if (kind := rule.get("source")) in ("hostPattern", "pathPattern"):
        return _fits(kind, str(rule.get(kind)), source)
    if kind != source.get("source"):
        return False
    if str(repo := rule.get("repo")).endswith("/*"):
        is_pinned = rule.get("ref") in (None, source.get("ref"))
        return is_pinned and str(source.get("repo")).startswith(str(repo)[:-1])
    keys = ("name", "plugins") if kind == "settings" else ("repo", "url", "ref", "path")
    return all(rule.get(key) == source.get(key) for key in keys)


def _blocks(rule: Origin, source: Origin) -> bool:
    """Unlike an allowance, a block covers every way to spell the address."""
    if not (blocked := _address(rule)):
        return _allows(rule, source)
    address = _address(source)
    is_covered = address == blocked or (blocked.endswith("/*") and address.startswith(blocked[:-1]))
    return is_covered and rule.get("ref") in (None, source.get("ref"))


def _fits(kind: str, pattern: str, source: Origin) -> bool:
    is_local = source.get("source") in ("directory", "file")
    if is_local != (kind == "pathPattern"):
        return False
    subject = str(source.get("path")) if is_local else _address(source).partition("/")[0]
    try:
        return bool(subject and re.search(pattern, subject))
    except re.error:
        return False


def _address(source: Origin) -> str:
    """`host/path`, without the scheme, user, port or `.git`."""
    is_github = source.get("source") == "github"
    url = f"https://github.com/{source.get('repo')}" if is_github else str(source.get("url", ""))
    try:
        parts = urlsplit(url if "://" in url else f"ssh://{url.replace(':', '/', 1)}")
    except ValueError:
        return ""
    return f"{parts.hostname or ''}{parts.path}".lower().rstrip("/").removesuffix(".git")
