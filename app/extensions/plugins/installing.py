"""Installing and updating. All that a plugin needs is fetched before anything changes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.launch import Scope
from roost.app.config.plugins.locks import require_allowed
from roost.app.config.plugins.manifest import Json, read_manifest
from roost.app.config.plugins.plugin import INLINE, SKILLS_DIR, Plugin
from roost.app.config.plugins.stores import SEED, Install, Marketplace
from roost.app.config.plugins.versions import newest
from roost.app.config.schema import NAME
from roost.app.extensions.plugins import marketplaces, switching
from roost.app.extensions.plugins.archives import copy_folder, digest
from roost.app.extensions.plugins.fetching import install_packages
from roost.app.extensions.plugins.options import parse_options, save_options, unset_options
from roost.app.extensions.plugins.origins import Command, Errand, Npm, fetch, origin_of
from roost.app.extensions.plugins.shop import Shop, about, one_of


@dataclass
class _Staged:
    plugin: Plugin
    entry: Json
    revision: str
    """The name of its folder in the cache."""
    is_from_npm: bool


def install(shop: Shop, name: str, scope: Scope, options: Mapping[str, str]) -> None:
    shop.project_of(scope)
    key = _offered(shop, name)
    with shop.scratch() as scratch:
        *needed, wanted = _Order(shop, scratch).gather(key)
        values = parse_options(wanted.plugin, shop.launch, options)
        for each in (*needed, wanted):
            _put_away(shop, each, scope, is_dependency=each is not wanted)
            shop.said.append(f"Installed {each.plugin.id} {each.plugin.version}.")
    save_options(plugin := wanted.plugin, shop.launch, values)
    if plugin.manifest.default_enabled or shop.settings.values.enabled_plugins.get(key):
        switching.turn_on(shop, key, scope)
    else:
        shop.switch(key, scope, False)
        shop.said.append(f"It starts disabled. Run `roost plugin enable {key}`.")
    installed = shop.plugin(key)
    shop.said += installed.faults() + installed.unsupported()
    shop.said += unset_options(installed, shop.launch, shop.settings)


def update(shop: Shop, name: str, scope: Scope | None) -> None:
    """The new version of one of Claude Code's goes in Roost's own cache."""
    old = shop.plugin(name)
    if old.marketplace in (INLINE, SKILLS_DIR) or old.keeper == SEED:
        raise RoostError(f"{old.id} is read in place, from {old.keeper}.")
    scope = scope or cast(Scope, old.scope if old.scope in ("project", "local") else "user")
    marketplaces.refreshed(shop, shop.marketplace(old.marketplace))
    with shop.scratch() as scratch:
        *needed, new = _Order(shop, scratch).gather(old.id)
        for each in needed:
            _put_away(shop, each, scope, is_dependency=True)
            shop.said.append(f"Installed {each.plugin.id} {each.plugin.version}.")
        if new.revision == old.root.name:
            shop.said.append(f"{old.id} is up to date, at {old.version}.")
        else:
            _put_away(shop, new, scope, is_dependency=None)
            shop.said.append(f"Updated {old.id} from {old.version} to {new.plugin.version}.")
    if old.is_enabled and needed:
        switching.turn_on(shop, old.id, scope)


def _offered(shop: Shop, name: str) -> str:
    """The id of a plugin in a marketplace, which is fetched if settings only name it."""
    known, named = shop.survey().marketplaces, name.partition("@")[2]
    if not known:
        raise RoostError("There are no marketplaces. Run `roost plugin marketplace add SOURCE`.")
    current: dict[str, str] = {}
    for market in [shop.marketplace(named)] if named else known.values():
        try:
            market = _at_hand(shop, market)
            names = market.listing.renames | {plugin: plugin for plugin in market.entries}
        except RoostError as error:
            if named or len(known) == 1:
                raise
            shop.said.append(f"Did not look in {market.name}: {error}")
        else:
            current |= {f"{k}@{market.name}": f"{v}@{market.name}" for k, v in names.items() if v}
    return current[one_of(name, list(current), "plugin")]


def _at_hand(shop: Shop, market: Marketplace) -> Marketplace:
    require_allowed(market.name, market.source, shop.settings.values)
    return market if market.location else marketplaces.refreshed(shop, market)


class _Order:
    """One plugin and what it depends on, fetched into a scratch folder."""

    def __init__(self, shop: Shop, scratch: Path) -> None:
        self._shop, self._scratch = shop, scratch
        self._present = shop.survey().plugins
        self._staged: dict[str, _Staged] = {}
        self._allowed: set[str] = set()

    def gather(self, key: str) -> list[_Staged]:
        """Dependencies first."""
        market = self._shop.marketplace(key.partition("@")[2])
        self._allowed = {market.name, *market.listing.allow_cross_marketplace_dependencies_on}
        self._add(key)
        return list(reversed(self._staged.values()))

    def _add(self, key: str) -> None:
        with about(key):
            staged = self._staged[key] = self._stage(key)
            self._require_fit(staged.plugin)
            for needed in staged.plugin.needs:
                present = self._present.get(needed)
                if needed in self._staged:
                    self._require_fit(self._staged[needed].plugin)
                elif not (present and self._fits(present)):
                    if needed.partition("@")[2] not in self._allowed:
                        raise RoostError(
                            f"It needs {needed}, from another marketplace. Install that."
                        )
                    self._add(needed)

    def _ranges(self, key: str) -> list[str]:
        plugins = self._present | {name: each.plugin for name, each in self._staged.items()}
        return [plugin.needs[key] for plugin in plugins.values() if plugin.needs.get(key)]

    def _fits(self, plugin: Plugin) -> bool:
        ranges = self._ranges(plugin.id)
        return not ranges or bool(newest([plugin.version], ranges))

    def _require_fit(self, plugin: Plugin) -> None:
        if not self._fits(plugin):
            ranges = " and ".join(self._ranges(plugin.id))
            raise RoostError(f"Plugins need {plugin.name} {ranges}, but it is at {plugin.version}.")

    def _stage(self, key: str) -> _Staged:
        shop, settings, (name, _, listed_in) = self._shop, self._shop.settings, key.partition("@")
        switching.require_unforced(settings, key, to_be=True)
        market = _at_hand(shop, shop.marketplace(listed_in))
        if not (entry := market.entries.get(name)) or not re.match(NAME, name):
            raise RoostError(f"{listed_in} has no plugin with that name, or the name is not plain.")
        if isinstance(origin := origin_of(entry), Command) and self._staged:
            raise RoostError("It comes from a command, so install it yourself first.")
        (scratch := self._scratch / str(len(self._staged))).mkdir()
        errand = Errand(
            name, market, shop.launch, settings, scratch, self._ranges(key), shop.confirm
        )
        fetched, root = fetch(origin, errand), scratch / "plugin"
        read_manifest(fetched.root, entry)
        for link in copy_folder(fetched.root, root, fetched.within):
            shop.said.append(f"{key}: skipped {link}, which leads outside its marketplace.")
        manifest = read_manifest(root, entry)
        version = fetched.version or manifest.version or fetched.commit[:12] or digest(root)
        revision = re.sub(r"^\.|[^\w.+-]", "-", version)[:80]
        if fetched.version or isinstance(origin, Command):
            # A tag can move, and a command's output can change under one version.
            revision += f"-{fetched.commit[:12] or digest(root)}"
        plugin = Plugin(key, root, manifest, version=version)
        return _Staged(plugin, entry, revision, isinstance(origin, Npm))


def _put_away(shop: Shop, staged: _Staged, scope: Scope, *, is_dependency: bool | None) -> None:
    """`is_dependency` of None keeps what was noted before."""
    plugin, project = staged.plugin, shop.project_of(scope)
    home = make_private_folder(shop.store.cached(plugin.id)) / staged.revision
    if not home.exists():
        try:
            install_packages(plugin.root, shop.settings.env, even_unlocked=staged.is_from_npm)
        except RoostError as error:
            shop.said.append(f"{plugin.id}: its Node packages were not installed. {error}")
        plugin.root.rename(home)
    installs = shop.store.installs().get(plugin.id, [])
    others = [each for each in installs if (each.scope, each.project_path) != (scope, project)]
    new = Install(str(home), scope, plugin.version, project, bool(is_dependency), staged.entry)
    for old in (each for each in installs if each not in others and is_dependency is not False):
        new = replace(new, is_dependency=old.is_dependency)
    shop.save_installs(plugin.id, [*others, new])
