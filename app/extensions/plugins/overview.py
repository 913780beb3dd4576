"""Plugins and marketplaces, as `roost plugin list` and /plugin show them."""

from contextlib import suppress
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.plugins.finding import Survey
from roost.app.config.plugins.locks import require_allowed
from roost.app.config.plugins.plugin import Plugin
from roost.app.extensions.plugins.contents import contents_of
from roost.app.extensions.plugins.loading import troubles_of
from roost.app.extensions.plugins.marketplaces import address_of
from roost.app.extensions.plugins.options import values_of
from roost.app.protocol.topics import plugins as p


def overview(survey: Survey) -> p.Overview:
    found = p.Overview([], [], [], [])
    for market in survey.marketplaces.values():
        entries, problem = {}, ""
        try:
            require_allowed(market.name, market.source, survey.settings.values)
            entries = market.entries
        except RoostError as error:
            problem = str(error)
        address = address_of(market.source)
        found.marketplaces.append(
            p.MarketEntry(market.name, address, market.keeper, len(entries), problem)
        )
        found.offers += (
            p.OfferEntry(key, _text(entry.get("description")), _origin(entry.get("source")))
            for name, entry in entries.items()
            if (key := _text(f"{name}@{market.name}")) not in survey.plugins
        )
    found.plugins += (entry_of(survey.plugins[key], survey) for key in sorted(survey.plugins))
    found.problems += (f"{key}: {why}" for key, why in survey.broken.items())
    return found


def entry_of(plugin: Plugin, survey: Survey) -> p.PluginEntry:
    launch, settings, values = survey.launch, survey.settings, {}
    parts, problems = contents_of(plugin, launch, settings)
    with suppress(RoostError):
        values = values_of(plugin, launch, settings)
    options = [
        p.OptionEntry(
            key,
            option.title or key,
            option.description,
            "" if option.sensitive else values.get(key, ""),
            option.sensitive,
            key in values,
            option.required,
        )
        for key, option in plugin.manifest.user_config.items()
    ]
    notes = [plugin.obstacle, *problems, *troubles_of(plugin, launch, settings)]
    return p.PluginEntry(
        plugin.id,
        _text(plugin.version),
        _text(plugin.manifest.description),
        plugin.scope,
        "enabled" if plugin.is_active else "skipped" if plugin.is_enabled else "disabled",
        plugin.keeper,
        launch.paths.shorten(plugin.root),
        parts,
        [*filter(None, notes), *plugin.unsupported()],
        options,
    )


def _origin(source: Any) -> str:
    if not isinstance(source, dict):
        return _text(source)
    return _text(source.get("package") or source.get("command") or address_of(source))


def _text(value: Any) -> str:
    """JSON can spell half of a character, which could not be sent."""
    return str(value or "").encode(errors="replace").decode()
