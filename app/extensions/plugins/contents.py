"""What a plugin holds, read as a session would read it. Nothing in it runs."""

from typing import NamedTuple

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.plugins.plugin import Plugin
from roost.app.config.settings import Settings
from roost.app.extensions.agents import find_agents
from roost.app.extensions.hooks.config import HookList
from roost.app.extensions.mcp.definitions import read_spec
from roost.app.extensions.mcp.discovery import plugin_places
from roost.app.extensions.plugins.loading import source_of
from roost.app.extensions.plugins.monitors import monitors_of
from roost.app.extensions.skills.discovery import find_skills
from roost.app.extensions.sources import Source
from roost.app.extensions.styles import find_styles


class Contents(NamedTuple):
    parts: dict[str, list[str]]
    """The names in each part that it has."""
    problems: list[str]


def contents_of(plugin: Plugin, launch: Launch, settings: Settings) -> Contents:
    source, hooks = source_of(plugin, launch, settings), HookList()
    hooks.add_plugin(source)
    skills, agents = find_skills([source], (), plugin.root), find_agents([source], {})
    styles, monitors, servers = find_styles([source]), monitors_of(plugin), _servers(source)
    parts = {
        "Skills": list(skills.items),
        "Agents": list(agents.items),
        "Hooks": list(dict.fromkeys(hook.event for hook in hooks.hooks)),
        "MCP servers": servers[0],
        "Output styles": [style.name for style in styles.items.values()],
        "Monitors": list(monitors.items),
        "Themes": [path.stem for path in plugin.themes()],
        "Programs": sorted(path.name for path in plugin.root.glob("bin/*")),
    }
    problems = [p for each in (skills, agents, hooks, styles, monitors) for p in each.problems]
    return Contents(
        {part: names for part, names in parts.items() if names},
        [*plugin.faults(), *problems, *servers[1]],
    )


def _servers(source: Source) -> tuple[list[str], list[str]]:
    names, problems = [], []
    for place in plugin_places(source):
        try:
            entries = place.read()
        except RoostError as error:
            problems.append(f"Skipped the MCP servers in {error}")
            continue
        for name, entry in entries.items():
            try:
                read_spec(entry)
                names.append(name)
            except RoostError as error:
                problems.append(f"{place.origin}: skipped the MCP server {name}. {error}")
    return names, problems
