"""Enabling and disabling, always in Roost's own settings files."""

from collections.abc import Mapping

from roost.app.config.errors import RoostError
from roost.app.config.launch import Scope
from roost.app.config.plugins.plugin import INLINE, SKILLS_DIR, Plugin
from roost.app.config.settings import Entry, Settings
from roost.app.extensions.plugins.options import parse_options, save_options, unset_options
from roost.app.extensions.plugins.shop import Shop


def enable(shop: Shop, name: str, scope: Scope | None) -> None:
    plugin = shop.plugin(name)
    shop.said.append(f"Enabled {', '.join(turn_on(shop, plugin.id, scope))}.")
    shop.said += unset_options(plugin, shop.launch, shop.settings)


def turn_on(shop: Shop, key: str, scope: Scope | None) -> list[str]:
    """It, and what it depends on."""
    plugins, wanted = shop.survey().plugins, [key]
    for each in wanted:
        if each not in plugins:
            raise RoostError(f"{key} needs {each}. Run `roost plugin install {each}`.")
        require_unforced(shop.settings, each, to_be=True)
        if plugins[each].marketplace not in (INLINE, SKILLS_DIR):
            wanted += [needed for needed in plugins[each].needs if needed not in wanted]
    changed = [each for each in wanted if each == key or not plugins[each].is_enabled]
    for each in changed:
        set_switch(shop, plugins[each], scope, is_on=True)
    return changed


def disable(shop: Shop, name: str, scope: Scope | None) -> None:
    """With no name, all that policy leaves to the user."""
    if name:
        plugins = [shop.plugin(name)]
        require_unforced(shop.settings, plugins[0].id, to_be=False)
        require_unneeded(shop, plugins[0].id)
    else:
        enabled = (plugin for plugin in shop.survey().plugins.values() if plugin.is_enabled)
        plugins = [plugin for plugin in enabled if not _is_forced(shop.settings, plugin.id)]
    for plugin in plugins:
        set_switch(shop, plugin, scope, is_on=False)
    shop.said.append(f"Disabled {', '.join(plugin.id for plugin in plugins) or 'nothing'}.")


def configure(shop: Shop, name: str, options: Mapping[str, str]) -> None:
    plugin = shop.plugin(name)
    save_options(plugin, shop.launch, parse_options(plugin, shop.launch, options))
    shop.said.append(f"Saved the options of {plugin.id}.")
    shop.said += unset_options(plugin, shop.launch, shop.settings)


def set_switch(shop: Shop, plugin: Plugin, scope: Scope | None, *, is_on: bool) -> None:
    """With no scope, the user's settings, unless the project's would overrule them."""
    if not scope:
        decider = deciding(shop.settings, plugin.id)
        is_near = decider and decider.source not in _user_files(shop)
        scope = "local" if is_near or plugin.scope in ("project", "local") else "user"
    shop.switch(plugin.id, scope, is_on)
    if (decider := deciding(shop.settings, plugin.id)) and bool(decider.value[plugin.id]) != is_on:
        shop.said.append(f"{decider.source} says otherwise for {plugin.id}, and it applies here.")


def deciding(settings: Settings, key: str) -> Entry | None:
    switches = (e for e in reversed(settings.entries) if e.key == "enabledPlugins")
    return next((entry for entry in switches if key in entry.value), None)


def require_unforced(settings: Settings, key: str, *, to_be: bool) -> None:
    if _is_forced(settings, key) and bool(settings.values.enabled_plugins[key]) != to_be:
        raise RoostError(f"Managed settings keep {key} {'disabled' if to_be else 'enabled'}.")


def require_unneeded(shop: Shop, key: str) -> None:
    if users := [plugin.id for plugin in shop.survey().active if key in plugin.needs]:
        raise RoostError(f"{key} is needed by {', '.join(users)}. Disable that first.")


def _is_forced(settings: Settings, key: str) -> bool:
    return bool((decider := deciding(settings, key)) and decider.is_managed)


def _user_files(shop: Shop) -> list[str]:
    paths = shop.launch.paths
    return [paths.shorten(path) for path in (paths.settings, paths.claude / "settings.json")]
