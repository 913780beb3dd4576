"""The values that a plugin asks its user for. Secrets stay out of settings and out of prompts."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object
from roost.app.config.launch import Launch
from roost.app.config.plugins.manifest import Json, Option, read_cached
from roost.app.config.plugins.plugin import Plugin
from roost.app.config.schema import PluginConfig
from roost.app.config.settings import Settings, SettingsFiles

_SECRETS = "pluginSecrets"


def values_of(plugin: Plugin, launch: Launch, settings: Settings) -> dict[str, str]:
    """Those that have a value or a default."""
    if not (options := plugin.manifest.user_config):
        return {}
    given = settings.values.plugin_configs.get(plugin.id, PluginConfig()).options
    given = given | read_cached(launch.paths.credentials).get(_SECRETS, {}).get(plugin.id, {})
    values = {key: given.get(key, option.default) for key, option in options.items()}
    return {key: _text(value) for key, value in values.items() if value not in (None, "")}


def unset_options(plugin: Plugin, launch: Launch, settings: Settings) -> list[str]:
    """A message, if it lacks values that it requires."""
    values, options = values_of(plugin, launch, settings), plugin.manifest.user_config
    if not (keys := [key for key in options if options[key].required and key not in values]):
        return []
    how = f"Use /plugin, or `roost plugin configure {plugin.id}`."
    return [f"{plugin.id} needs a value for {', '.join(keys)}. {how}"]


def parse_options(plugin: Plugin, launch: Launch, given: Mapping[str, str]) -> Json:
    """An empty text removes a value."""
    options = plugin.manifest.user_config
    if unknown := given.keys() - options.keys():
        known = f"It has {', '.join(options)}." if options else "It has none."
        raise RoostError(f"{plugin.id} has no option {min(unknown)}. {known}")
    return {k: _parse(k, options[k], text, launch) if text else None for k, text in given.items()}


def save_options(plugin: Plugin, launch: Launch, values: Json) -> None:
    options = plugin.manifest.user_config
    if secrets := {key: value for key, value in values.items() if options[key].sensitive}:
        with editing_object(launch.paths.credentials) as content:
            _update(content.setdefault(_SECRETS, {}).setdefault(plugin.id, {}), secrets)
    if plain := {key: value for key, value in values.items() if key not in secrets}:
        with SettingsFiles(launch).editing("user") as content:
            config = content.setdefault("pluginConfigs", {}).setdefault(plugin.id, {})
            _update(config.setdefault("options", {}), plain)


def forget_options(plugin: str, launch: Launch) -> None:
    for path, key in (
        (launch.paths.credentials, _SECRETS),
        (launch.paths.settings, "pluginConfigs"),
    ):
        if plugin in read_cached(path).get(key, {}):
            with editing_object(path) as content:
                del content[key][plugin]


def _update(stored: Json, values: Json) -> None:
    stored |= values
    for key in (key for key, value in values.items() if value is None):
        del stored[key]


def _parse(key: str, option: Option, text: str, launch: Launch) -> Any:
    if option.type in ("directory", "file"):
        return str(launch.paths.expand(text, Path(launch.directory)))
    if option.type == "string":
        return [item.strip() for item in text.split(",")] if option.multiple else text
    try:
        if option.type == "boolean":
            return msgspec.convert(text, bool, strict=False)
        number = msgspec.convert(text, int | float, strict=False)
    except msgspec.ValidationError:
        expected = "true or false" if option.type == "boolean" else "a number"
        raise RoostError(f"{key} takes {expected}.") from None
    least = -math.inf if option.min is None else option.min
    most = math.inf if option.max is None else option.max
    if not (math.isfinite(number) and least <= number <= most):
        raise RoostError(f"{key} takes a number from {least:g} to {most:g}.")
    return number


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value)
