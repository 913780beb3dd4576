"""Uninstalling. A plugin's data goes only if the user says so."""

import shutil
from typing import cast

from roost.app.config.errors import RoostError
from roost.app.config.launch import Scope
from roost.app.config.plugins.plugin import data_folder
from roost.app.config.plugins.stores import Install
from roost.app.extensions.plugins import marketplaces, switching
from roost.app.extensions.plugins.options import forget_options
from roost.app.extensions.plugins.shop import Shop, one_of


def uninstall(shop: Shop, name: str, scope: Scope | None, *, erases_data: bool | None) -> None:
    """With `erases_data` of None, the user is asked."""
    survey, own = shop.survey(), _own_installs(shop)
    key = one_of(name, [*own, *survey.plugins, *survey.broken], "installed plugin")
    switching.require_unforced(survey.settings, key, to_be=False)
    switching.require_unneeded(shop, key)
    doomed = [install for install in own.get(key, ()) if scope in (None, install.scope)]
    if key in own and not doomed:
        raise RoostError(f"{key} is installed in the {own[key][0].scope} scope, not in {scope}.")
    data = data_folder(shop.launch.paths, key)
    is_last = bool(doomed) and len(doomed) == len(shop.store.installs()[key])
    has_data, shown = is_last and any(data.glob("*")), shop.launch.paths.shorten(data)
    if has_data and erases_data is None:
        erases_data = shop.confirm(f"Delete the data of {key} too?\n{shown}")
    if doomed:
        _remove(shop, key, doomed)
    if len(doomed) == len(own.get(key, ())):
        _silence(shop, key, was_own=bool(doomed))
    if is_last:
        forget_options(key, shop.launch)
    if is_last and (erases_data or not has_data):
        shutil.rmtree(data, ignore_errors=True)
    elif has_data:
        shop.said.append(f"Its data is still in {shown}.")


def prune(shop: Shop, *, is_dry_run: bool = False) -> None:
    """Remove what was installed only as a dependency, and that nothing needs any longer."""
    own, plugins = _own_installs(shop), shop.survey().plugins
    orphans = {key for key, each in own.items() if all(i.is_dependency for i in each)}
    while needed := {n for k, p in plugins.items() if k not in orphans for n in p.needs} & orphans:
        orphans -= needed
    listed = ", ".join(sorted(orphans))
    if not orphans:
        shop.said.append("No dependency is left over.")
    elif is_dry_run:
        shop.said.append(f"Nothing needs {listed} any longer.")
    elif shop.confirm(f"Remove what nothing needs any longer?\n{listed}"):
        for key in sorted(orphans):
            _remove(shop, key, own[key])
    else:
        shop.said.append(f"Kept {listed}. To remove without being asked, pass --yes.")


def remove_marketplace(shop: Shop, name: str) -> None:
    """Its plugins go with it, and their data stays."""
    if (market := shop.marketplace(name)).keeper:
        raise RoostError(f"{name} comes from {market.keeper}, which Roost does not change.")
    marketplaces.forget(shop, market)
    shop.said.append(f"Removed {market.name}.")
    for key, installs in shop.store.installs().items():
        if key.partition("@")[2] == market.name:
            _remove(shop, key, installs)


def _own_installs(shop: Shop) -> dict[str, list[Install]]:
    """Those that count in this project."""
    installs = shop.store.installs().items()
    found = {key: [i for i in each if i.applies_to(shop.launch)] for key, each in installs}
    return {key: each for key, each in found.items() if each}


def _remove(shop: Shop, key: str, doomed: list[Install]) -> None:
    for install in (install for install in doomed if install.applies_to(shop.launch)):
        shop.switch(key, cast(Scope, install.scope), None)
    shop.save_installs(key, [each for each in shop.store.installs()[key] if each not in doomed])
    shop.said.append(f"Uninstalled {key}.")


def _silence(shop: Shop, key: str, *, was_own: bool) -> None:
    """Files that are not Roost's stay, and other settings may still enable them."""
    survey = shop.survey()
    if plugin := survey.plugins.get(key):
        if plugin.is_enabled:
            switching.set_switch(shop, plugin, None, is_on=False)
        if not was_own:
            shop.said.append(f"Disabled {key}. Its files stay: they come from {plugin.keeper}.")
    elif key in survey.broken:
        shop.switch(key, "user", False)
        if not was_own:
            shop.said.append(f"Disabled {key}.")
