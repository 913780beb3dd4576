"""Every source that a launch has: its folders, as far as policy allows, and its plugins."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from roost.app.config.launch import Launch
from roost.app.config.plugins.locks import is_plugin_only
from roost.app.config.settings import Settings
from roost.app.extensions.plugins.loading import plugin_sources
from roost.app.extensions.sources import Source, sources_of

SOURCE_FINDERS: list[Callable[[Launch, Settings], Iterable[Source]]] = [plugin_sources]
"""Each gives more sources."""
_LOCKABLE = {
    "skills": "skills",
    "commands": "skills",
    "agents": "agents",
    "hooks": "hooks",
    "mcp": "mcp",
}


def all_sources(launch: Launch, settings: Settings, added: Iterable[Path] = ()) -> list[Source]:
    more = (source for find in SOURCE_FINDERS for source in find(launch, settings))
    return [*within_policy(sources_of(launch, added), settings), *more]


def within_policy(sources: list[Source], settings: Settings) -> list[Source]:
    barred = tuple(
        part for part, lock in _LOCKABLE.items() if is_plugin_only(settings.values, lock)
    )
    return [s if s.kind in ("managed", "bundled") else replace(s, barred=barred) for s in sources]
