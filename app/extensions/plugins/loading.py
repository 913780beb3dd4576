"""A plugin as a source of skills, agents, styles, hooks and servers."""

import json
from contextlib import suppress

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.launch import Launch
from roost.app.config.plugins.finding import Survey
from roost.app.config.plugins.manifest import MANIFEST, read_cached
from roost.app.config.plugins.plugin import SKILLS_DIR, Plugin, data_folder
from roost.app.config.settings import Settings
from roost.app.extensions.plugins.options import unset_options, values_of
from roost.app.extensions.sources import Source

# What each part of a manifest is called in a source.
_PARTS = {
    "skills": "skills",
    "commands": "commands",
    "agents": "agents",
    "outputStyles": "output-styles",
    "hooks": "hooks",
    "mcpServers": ".mcp.json",
}


def plugin_sources(launch: Launch, settings: Settings) -> list[Source]:
    plugins = Survey(launch, settings).active
    for plugin in plugins:
        with suppress(OSError):
            make_private_folder(data_folder(launch.paths, plugin.id))
    return [source_of(plugin, launch, settings) for plugin in plugins]


def source_of(plugin: Plugin, launch: Launch, settings: Settings) -> Source:
    places = {name: plugin.places(part) for part, name in _PARTS.items()}
    # In a skills folder, the SKILL.md at its root is a skill already.
    is_one_skill = plugin.marketplace != SKILLS_DIR and (plugin.root / "SKILL.md").exists()
    if is_one_skill and not places["skills"]:
        places["skills"] = [plugin.root]
    public, private = folders_of(plugin, launch), {}
    with suppress(RoostError):  # `troubles_of` reports it.
        values = values_of(plugin, launch, settings)
        for key, option in plugin.manifest.user_config.items():
            if key in values or not option.required:
                value = private[f"CLAUDE_PLUGIN_OPTION_{key.upper()}"] = values.get(key, "")
                (private if option.sensitive else public)[f"user_config.{key}"] = value
    return Source(
        "plugin",
        plugin.root,
        plugin.name,
        tuple(public.items()),
        tuple((name, path) for name, paths in places.items() for path in paths),
        secrets=tuple(private.items()),
        inline=tuple(
            (_PARTS[part], str(plugin.root / MANIFEST), json.dumps(given.get(part, given)))
            for part in ("hooks", "mcpServers")
            for given in plugin.inline(part)
        ),
        barred=tuple(name for name, paths in places.items() if not paths),
        main_agent=_main_agent(plugin),
        comes_with_project=(plugin.marketplace, plugin.scope) == (SKILLS_DIR, "project"),
    )


def folders_of(plugin: Plugin, launch: Launch) -> dict[str, str]:
    folders = {
        "CLAUDE_PLUGIN_ROOT": str(plugin.root),
        "CLAUDE_PLUGIN_DATA": str(data_folder(launch.paths, plugin.id)),
    }
    if plugin.root.is_relative_to(launch.paths.claude):
        # Or its Python hooks would leave bytecode among Claude Code's files.
        folders["PYTHONPYCACHEPREFIX"] = str(launch.paths.cache / "bytecode")
    return folders


def troubles_of(plugin: Plugin, launch: Launch, settings: Settings) -> list[str]:
    """With its settings and its options."""
    try:
        read_cached(plugin.root / "settings.json")
        return unset_options(plugin, launch, settings)
    except RoostError as error:
        return [f"{plugin.id}: skipped {error}"]


def _main_agent(plugin: Plugin) -> str:
    """`agent` is the one setting that a plugin may give."""
    with suppress(RoostError):
        if isinstance(name := read_cached(plugin.root / "settings.json").get("agent"), str):
            return name if ":" in name or not name else f"{plugin.name}:{name}"
    return ""
