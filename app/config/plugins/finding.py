"""Every plugin that a launch can see, and which of them load."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.plugins.locks import refusal_of
from roost.app.config.plugins.manifest import MANIFEST, Json, read_manifest
from roost.app.config.plugins.plugin import INLINE, SKILLS_DIR, Plugin
from roost.app.config.plugins.stores import (
    SEED,
    Install,
    Marketplace,
    Store,
    declared_marketplaces,
    stores_of,
)
from roost.app.config.plugins.versions import newest
from roost.app.config.settings import Settings
from roost.app.config.trust import Trust


class Survey:
    """It reads files, each of them once until it changes."""

    def __init__(self, launch: Launch, settings: Settings) -> None:
        self.launch, self.settings = launch, settings
        self.plugins: dict[str, Plugin] = {}
        self.broken: dict[str, str] = {}
        """Why each plugin or list of them cannot be read."""
        self._stores = stores_of(launch, settings)
        self._switches = settings.values.enabled_plugins
        if not launch.is_safe_mode:
            self._from_flags()
            if not launch.is_bare:
                self._from_stores()
                self._from_skill_folders()
            self._settle()

    @property
    def active(self) -> list[Plugin]:
        return [plugin for plugin in self.plugins.values() if plugin.is_active]

    @property
    def problems(self) -> list[str]:
        """Of the plugins that the user wants."""
        enabled = [plugin for plugin in self.plugins.values() if plugin.is_enabled]
        return [
            *(f"Skipped {k}: {why}" for k, why in self.broken.items() if self._switches.get(k, 1)),
            *(f"Skipped {plugin.id}: {plugin.obstacle}" for plugin in enabled if plugin.obstacle),
            *(fault for plugin in self.active for fault in plugin.faults()),
        ]

    @cached_property
    def marketplaces(self) -> dict[str, Marketplace]:
        found: dict[str, Marketplace] = {}
        for store in self._stores:
            with self._reading(f"the marketplaces of {store.keeper or 'Roost'}"):
                found = {each.name: each for each in store.marketplaces()} | found
        for each in declared_marketplaces(self.launch, self.settings):
            found.setdefault(each.name, each)
        return found

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except (RoostError, OSError) as error:
            self.broken[what] = str(error)

    def _from_flags(self) -> None:
        for folder in map(Path, self.launch.flags.plugin_dirs):
            with self._reading(f"--plugin-dir {folder}"):
                if not folder.is_dir():
                    raise RoostError("There is no such folder.")
                several = [] if (folder / MANIFEST).exists() else _plugins_in(folder)
                for root in several or [folder]:
                    self._add_in_place(root, INLINE, "session", "the command line")

    def _from_skill_folders(self) -> None:
        paths, here = self.launch.paths, Path(self.launch.directory)
        folders = {"user": (paths.roost, paths.claude)}
        if self.settings.trust is Trust.FULL:
            folders["project"] = (here / ".roost", here / ".claude")
        for scope, twins in folders.items():
            if scope not in self.launch.flags.setting_sources:
                continue
            for folder in twins:
                for root in _plugins_in(folder / "skills"):
                    self._add_in_place(root, SKILLS_DIR, scope, "a skills folder")

    def _add_in_place(self, root: Path, kind: str, scope: str, keeper: str) -> None:
        with self._reading(f"{root.name}@{kind}"):
            manifest = read_manifest(root, {})
            plugin = Plugin(f"{manifest.name}@{kind}", root, manifest, keeper, scope)
            is_default = manifest.default_enabled or kind == INLINE
            plugin.is_enabled = bool(self._switches.get(plugin.id, is_default))
            plugin.version = manifest.version
            if kind == SKILLS_DIR:
                plugin.obstacle = refusal_of({"source": kind}, self.settings.values)
            self.plugins.setdefault(plugin.id, plugin)

    def _from_stores(self) -> None:
        for store in (store for store in self._stores if store.keeper != SEED):
            with self._reading(f"the plugins of {store.keeper or 'Roost'}"):
                for key in [key for key in store.listed() if key not in self.plugins]:
                    with self._reading(key):
                        if install := self._nearest(key, store.installs_of(key)):
                            self._add_installed(key, install, store)
        for key in sorted(self._switches.keys() - self.plugins.keys() - self.broken.keys()):
            if key.partition("@")[2] not in (INLINE, SKILLS_DIR, "builtin", "synced"):
                self._add_installed(key, None, None)

    def _nearest(self, key: str, installs: list[Install]) -> Install | None:
        """Another project's copy will do, if settings enable the plugin here too."""
        here = [install for install in installs if install.applies_to(self.launch)]
        usable = here or (installs if self._switches.get(key) else [])
        return max(usable, key=lambda install: bool(install.project_path), default=None)

    def _add_installed(self, key: str, install: Install | None, store: Store | None) -> None:
        name, _, listed_in = key.partition("@")
        market, is_enabled = self.marketplaces.get(listed_in), bool(self._switches.get(key))
        entry: Json = {"name": name}
        with suppress(RoostError):
            entry = (install and install.entry) or (market and market.entries.get(name)) or entry
        with self._reading(key):
            if not (found := self._locate(key, install, store, entry)):
                if is_enabled:
                    raise RoostError(f"It is not installed. Run `roost plugin install {key}`.")
                return
            (root, keeper), manifest = found, read_manifest(found[0], entry)
            self.broken.pop(key, None)
            self.plugins[key] = Plugin(
                key,
                root,
                manifest,
                keeper,
                install.scope if install else "user",
                (install and install.version) or manifest.version,
                is_enabled,
                refusal_of(market.source if market else {}, self.settings.values),
                shares_root=entry.get("source") in (".", "./"),
            )

    def _locate(
        self, key: str, install: Install | None, store: Store | None, entry: Json
    ) -> tuple[Path, str] | None:
        """Its folder, and whose that is."""
        if install and store:
            if os.path.isdir(install.install_path):
                return Path(install.install_path), store.keeper
            if install.version and (moved := store.cached(key) / install.version).is_dir():
                return moved, store.keeper
        for seed in (each for each in self._stores if each.keeper == SEED):
            if versions := list(seed.cached(key).glob("*/")):
                return max(versions, key=os.path.getmtime), SEED
        # One that settings enable needs no copy if it is already here, inside its marketplace.
        market, source = self.marketplaces.get(key.partition("@")[2]), entry.get("source")
        if market and isinstance(source, str) and self._switches.get(key):
            return market.folder_of(source), "its marketplace"
        return None

    def _settle(self) -> None:
        by_name: dict[str, Plugin] = {}
        for plugin in sorted(self.active, key=lambda p: (p.marketplace != INLINE, p.id)):
            if (first := by_name.setdefault(plugin.name, plugin)) is not plugin:
                plugin.obstacle = f"{first.id} has the same name."
        while unmet := [(p, why) for p in self.active if (why := self._unmet(p))]:
            for plugin, why in unmet:
                plugin.obstacle = why

    def _unmet(self, plugin: Plugin) -> str:
        for key, versions in plugin.needs.items():
            name = key.partition("@")[0]
            # A plugin with no marketplace, or a working copy, goes by its name alone.
            is_loose = plugin.marketplace in (INLINE, SKILLS_DIR)
            fitting = (
                other
                for other in self.active
                if other.id in (key, f"{name}@{INLINE}") or (is_loose and other.name == name)
            )
            if not (needed := next(fitting, None)):
                return f"It needs {name if is_loose else key}, which is not installed and enabled."
            try:
                if versions and not newest([needed.version], [versions]):
                    return f"It needs {name} {versions}, not {needed.version or 'an unknown one'}."
            except RoostError as error:
                return str(error)
        return ""


def _plugins_in(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [folder / name for name in names if os.access(f"{folder}/{name}/{MANIFEST}", os.F_OK)]


def plugin_themes(launch: Launch, settings: Settings) -> dict[str, Path]:
    plugins = Survey(launch, settings).active
    return {f"custom:{each.name}:{path.stem}": path for each in plugins for path in each.themes()}
