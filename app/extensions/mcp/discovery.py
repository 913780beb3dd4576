"""Finding a session's servers, and which of them may start."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from roost.app.config.encoding import well_formed
from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile
from roost.app.config.launch import Launch
from roost.app.config.paths import MANAGED
from roost.app.config.plugins.locks import is_plugin_only
from roost.app.config.settings import Settings
from roost.app.config.trust import Trust
from roost.app.extensions.agents import AgentType
from roost.app.extensions.documents import Found
from roost.app.extensions.mcp import files
from roost.app.extensions.mcp.definitions import Definition, Scope, check_url, expand, read_spec
from roost.app.extensions.mcp.policy import is_permitted
from roost.app.extensions.sources import UNTRUSTED, Source, discovers
from roost.app.protocol.topics.mcp import Hold

MANAGED_FILE = MANAGED / "managed-mcp.json"


class _Place(NamedTuple):
    scope: Scope
    origin: str
    read: Callable[[], Mapping[str, Any]]
    plugin: Source | None = None


class Finder:
    """Its methods read files, so they belong on a thread."""

    def __init__(self, launch: Launch, settings: Settings) -> None:
        self._launch, self._settings = launch, settings
        self._is_locked = os.path.lexists(MANAGED_FILE)
        self._found = Found[Definition]()
        self._choices: list[files.ProjectState] = []
        self._states: dict[Path, files.State] = {}
        for path in (launch.paths.state, launch.paths.claude_state):
            try:
                self._states[path] = files.read_state(path)
                self._choices.append(self._states[path].project(launch))
            except BrokenFile as error:
                self._found.problems.append(f"Skipped the MCP servers in {error}")

    def find(self, sources: Iterable[Source], agent: AgentType | None = None) -> Found[Definition]:
        return self._gather([*self._managed(), *_inline(agent), *self._places(sources)])

    def find_inline(self, agent: AgentType) -> Found[Definition]:
        return self._gather(_inline(agent))

    def _managed(self) -> Iterator[_Place]:
        if self._is_locked and not self._launch.is_bare:
            yield _Place("managed", str(MANAGED_FILE), partial(files.entries_in, MANAGED_FILE))

    def _places(self, sources: Iterable[Source]) -> Iterator[_Place]:
        launch = self._launch
        if launch.is_safe_mode:
            return
        yield _Place("flag", "--mcp-config", lambda: launch.flags.mcp_config or {})
        if launch.flags.strict_mcp_config:
            return
        if not is_plugin_only(self._settings.values, "mcp"):
            yield from self._configured()
        for source in (source for source in sources if source.kind == "plugin"):
            for place in plugin_places(source):
                yield place._replace(origin=launch.paths.shorten(Path(place.origin)))

    def _configured(self) -> Iterator[_Place]:
        launch, name = self._launch, self._launch.paths.shorten
        if discovers(launch, "local"):
            for path, state in self._states.items():
                yield _Place("local", name(path), state.project(launch).mcp_servers.copy)
        if discovers(launch, "project"):
            for path in files.project_files(launch):
                origin = name(path, Path(launch.directory))
                yield _Place("project", origin, partial(files.entries_in, path))
        if discovers(launch, "user"):
            for path, state in self._states.items():
                yield _Place("user", name(path), state.mcp_servers.copy)

    def _gather(self, places: Iterable[_Place]) -> Found[Definition]:
        servers = [server for place in places for server in self._read(place)]
        # One that may never run must not hide the user's own of the same name.
        servers.sort(key=lambda server: server.hold in ("untrusted", "rejected"))
        by_prefix: dict[str, Definition] = {}
        for server in servers:
            if (first := by_prefix.setdefault(server.prefix, server)).name != server.name:
                self._report(
                    server.origin, server.name, f"Its tools would clash with {first.name}."
                )
        self._found.items = {server.name: server for server in by_prefix.values()}
        return self._found

    def _read(self, place: _Place) -> Iterator[Definition]:
        try:
            entries = place.read()
        except BrokenFile as error:
            self._found.problems.append(f"Skipped the MCP servers in {error}")
            return
        for name, entry in entries.items():
            name = well_formed(name)
            try:
                yield self._define(place, name, entry)
            except RoostError as error:
                self._report(place.origin, name, str(error))

    def _report(self, origin: str, name: str, cause: str) -> None:
        self._found.problems.append(f"{origin}: skipped the MCP server {name}. {cause}")

    def _define(self, place: _Place, name: str, entry: Any) -> Definition:
        written, plugin = read_spec(entry), place.plugin
        variables = dict((*plugin.placeholders, *plugin.secrets)) if plugin else {}
        env = {**self._settings.env, "CLAUDE_PROJECT_DIR": self._launch.directory, **variables}
        unset: set[str] = set()
        spec = written.with_text(lambda text: expand(text, env, unset))
        about = f"{place.origin}: the MCP server {name}"
        if unset:
            self._found.problems.append(f"{about} needs {', '.join(sorted(unset))} to be set.")
        check_url(spec)
        if spec.headers_helper and place.scope == "local" and self._settings.trust < Trust.FULL:
            self._found.problems.append(f"{about} goes without its headersHelper: {UNTRUSTED}.")
            spec = msgspec.structs.replace(spec, headers_helper="")
        name = f"plugin:{plugin.namespace}:{name}" if plugin else name
        server = Definition(name, place.scope, place.origin, written, spec, variables)
        is_for_here = place.scope == "local" or place.origin.startswith("--")
        keeps_out = self._settings.trust is Trust.NONE and not is_for_here
        return replace(server, hold=self._hold(server, plugin), keeps_out=keeps_out)

    def _hold(self, server: Definition, plugin: Source | None) -> Hold | None:
        is_excluded = self._is_locked and server.scope != "managed"
        if is_excluded or not is_permitted(server, self._launch, self._settings):
            return "blocked"
        is_projects = server.scope == "project" or (plugin and plugin.comes_with_project)
        if is_projects and (hold := self._approval(server.name)):
            return hold
        # What the command line names is wanted in this run, whatever was switched off before.
        if server.scope != "flag":
            for choices in self._choices:
                if server.name in (*choices.enabled_mcp_servers, *choices.disabled_mcp_servers):
                    return "disabled" if server.name in choices.disabled_mcp_servers else None
        return None

    def _approval(self, name: str) -> Hold | None:
        values, choices = self._settings.values, self._choices
        if self._settings.trust < Trust.FULL:
            return "untrusted"
        if name in values.disabled_mcpjson_servers:
            return "rejected"
        if name in values.enabled_mcpjson_servers:
            return None
        if any(name in each.disabled_mcpjson_servers for each in choices):
            return "rejected"
        is_approved = values.enable_all_project_mcp_servers or any(
            name in each.enabled_mcpjson_servers for each in choices
        )
        # A script has nobody to ask, and a trusted folder could approve its servers itself.
        return None if is_approved or not self._launch.interactive else "unapproved"


def plugin_places(source: Source) -> Iterator[_Place]:
    for origin, entries in source.inline_of(files.PROJECT_FILE):
        if isinstance(entries, dict):
            yield _Place("plugin", origin, entries.copy, source)
    for path in source.places_of(files.PROJECT_FILE):
        yield _Place("plugin", str(path), partial(files.entries_in, path, may_be_bare=True), source)


def _inline(agent: AgentType | None) -> Iterator[_Place]:
    """An entry that is only a name stands for one of the session's servers."""
    if agent and "mcp" not in agent.source.barred:
        listed = agent.fields.mcp_servers
        for entries in listed if isinstance(listed, list) else [listed]:
            if isinstance(entries, dict):
                named = {str(name): entry for name, entry in entries.items()}
                yield _Place("agent", str(agent.path), named.copy)
