"""Adding and removing servers. Only Roost's own files are written."""

import re
from typing import Any, get_args

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.extensions.mcp import files
from roost.app.extensions.mcp.definitions import Definition, check_url, expand, read_spec
from roost.app.extensions.mcp.discovery import MANAGED_FILE, Finder
from roost.app.extensions.mcp.policy import is_permitted


def add_server(launch: Launch, scope: files.OwnScope, name: str, entry: dict[str, Any]) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise RoostError(f"A server's name has only letters, digits, - and _, unlike {name!r}.")
    settings = SettingsFiles(launch).current()
    try:
        written = read_spec(entry)
        spec = written.with_text(lambda text: expand(text, settings.env))
        # It is checked when it is used, by which time the variable may be set.
        if is_known := "${" not in spec.url:
            check_url(spec)
    except RoostError as error:
        raise RoostError(f"{name} was not added. {error}") from None
    server = Definition(name, scope, "", written, spec)
    if MANAGED_FILE.exists() or (is_known and not is_permitted(server, launch, settings)):
        raise RoostError(f"{name} was not added: policy does not allow it.")
    with files.editing_entries(launch, scope) as entries:
        if name in entries:
            raise RoostError(f"The {scope} scope already has {name}. Remove that one first.")
        entries[name] = entry
    if scope == "project":
        files.save_approval(launch, name, is_given=True)


def remove_server(launch: Launch, name: str, scope: files.OwnScope | None) -> files.OwnScope:
    """Gives the scope that it was in."""
    scopes: tuple[files.OwnScope, ...] = (scope,) if scope else get_args(files.OwnScope)
    holders = [each for each in scopes if name in _own_entries(launch, each)]
    if len(holders) > 1:
        raise RoostError(f"{name} is in the {' and '.join(holders)} scopes. Choose with --scope.")
    if not holders:
        other = Finder(launch, SettingsFiles(launch).current()).find(()).items.get(name)
        if other and scope in (None, other.scope):
            raise RoostError(
                f"{name} is in {other.origin}, which Roost only reads. Edit that, or turn the "
                f"server off with `/mcp disable {name}`."
            )
        raise RoostError(
            f"There is no MCP server {name!r}{f' in the {scope} scope' if scope else ''}."
        )
    with files.editing_entries(launch, holders[0]) as entries:
        entries.pop(name, None)
    return holders[0]


def _own_entries(launch: Launch, scope: files.OwnScope) -> dict[str, Any]:
    path = files.own_file(launch, scope)
    if scope == "project":
        return files.entries_in(path)
    state = files.read_state(path)
    return (state.project(launch) if scope == "local" else state).mcp_servers
