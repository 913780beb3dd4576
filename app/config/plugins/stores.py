"""The `plugins` folders: Roost's, Claude Code's and the seeds. All three have one layout."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from roost.app.config.errors import RoostError
from roost.app.config.files import BrokenFile
from roost.app.config.launch import Launch
from roost.app.config.plugins.manifest import Json, read_cached, shaped
from roost.app.config.plugins.plugin import inside
from roost.app.config.schema import Name
from roost.app.config.settings import Settings
from roost.app.config.trust import trust_root

LISTING = ".claude-plugin/marketplace.json"
CLAUDE_CODE, SEED = "Claude Code", "the seed directory"


class Install(Struct, frozen=True, rename="camel", omit_defaults=True):
    install_path: str
    scope: str = "user"
    version: str = ""
    project_path: str | None = None
    is_dependency: bool = False
    entry: Json | None = None
    """The marketplace's entry when it was installed. Only Roost keeps it."""

    def applies_to(self, launch: Launch) -> bool:
        if self.project_path in (None, launch.directory):
            return True
        return self.project_path == str(trust_root(Path(launch.directory)))


class Listing(Struct, frozen=True, rename="camel"):
    name: Name
    plugins: list[Any]
    metadata: Json = {}
    renames: dict[str, str | None] = {}
    allow_cross_marketplace_dependencies_on: list[str] = []


class _Known(Struct, frozen=True, rename="camel"):
    source: Json
    install_location: str = ""


@dataclass(frozen=True)
class Marketplace:
    name: str
    source: Json
    location: Path | None = None
    """Its folder or its file. None if settings name it and it has not been fetched."""
    keeper: str = ""

    @cached_property
    def file(self) -> Path:
        assert self.location
        is_git = self.source.get("source") in ("github", "git")
        within = str(self.source.get("path") or LISTING) if is_git else LISTING
        return self.location / within if self.location.is_dir() else self.location

    @property
    def root(self) -> Path:
        folder = self.file.parent
        return folder.parent if folder.name == ".claude-plugin" else folder

    @cached_property
    def listing(self) -> Listing:
        if self.source.get("source") == "settings":
            return shaped({**self.source, "name": self.name}, Listing, "extraKnownMarketplaces")
        if not self.location:
            advice = f"Run `roost plugin marketplace update {self.name}`."
            raise RoostError(f"The marketplace {self.name} has not been fetched. {advice}")
        if not (content := read_cached(self.file)):
            raise BrokenFile(self.file, "there is no marketplace here")
        return shaped(content, Listing, self.file)

    @cached_property
    def entries(self) -> dict[str, Json]:
        listed = (entry for entry in self.listing.plugins if isinstance(entry, dict))
        return {entry["name"]: entry for entry in listed if isinstance(entry.get("name"), str)}

    def folder_of(self, source: str) -> Path:
        """Where a plugin whose source is a path is."""
        if not self.location or self.source.get("source") == "url":
            raise RoostError(f"{self.name} is only a list, so it cannot hold the folder {source}.")
        is_bare = "/" not in source and source != "."
        base = self.listing.metadata.get("pluginRoot", ".") if is_bare else "."
        return inside(self.root, f"{base}/{source}" if is_bare else source)


@dataclass(frozen=True)
class Store:
    folder: Path
    keeper: str = ""

    @property
    def installs_file(self) -> Path:
        return self.folder / "installed_plugins.json"

    @property
    def marketplaces_file(self) -> Path:
        return self.folder / "known_marketplaces.json"

    def installs(self) -> dict[str, list[Install]]:
        return {plugin: self.installs_of(plugin) for plugin in self.listed()}

    def listed(self) -> Json:
        listed = read_cached(self.installs_file).get("plugins", {})
        return listed if isinstance(listed, dict) else shaped(listed, Json, self.installs_file)

    def installs_of(self, plugin: str) -> list[Install]:
        # The first version of the file had one for each plugin.
        listed = each if isinstance(each := self.listed()[plugin], list) else [each]
        return shaped(listed, list[Install], self.installs_file)

    def marketplaces(self) -> Iterator[Marketplace]:
        path = self.marketplaces_file
        for name, known in shaped(read_cached(path), dict[Name, _Known], path).items():
            usual, noted = self.folder / "marketplaces" / name, known.install_location
            # The folder may have been moved, or mounted elsewhere, since the path was noted.
            is_noted = noted and self.keeper != SEED and os.path.exists(noted)
            yield Marketplace(name, known.source, Path(noted) if is_noted else usual, self.keeper)

    def cached(self, plugin: str) -> Path:
        """The folder of its versions."""
        name, _, marketplace = plugin.partition("@")
        return self.folder / "cache" / marketplace / name


def own_store(launch: Launch) -> Store:
    return Store(launch.paths.plugins)


def stores_of(launch: Launch, settings: Settings) -> list[Store]:
    """The first wins."""
    seeds = filter(None, settings.env.get("CLAUDE_CODE_PLUGIN_SEED_DIR", "").split(os.pathsep))
    return [
        *(Store(Path(launch.directory, seed), SEED) for seed in seeds),
        own_store(launch),
        Store(launch.paths.claude / "plugins", CLAUDE_CODE),
    ]


def declared_marketplaces(launch: Launch, settings: Settings) -> Iterator[Marketplace]:
    """Those that settings name, the highest scope first."""
    for origin, key, value in reversed(settings.entries):
        if key != "extraKnownMarketplaces":
            continue
        for name, declared in value.items():
            source, location = declared["source"], None
            if source.get("source") in ("directory", "file"):
                base = trust_root(Path(launch.directory))
                location = launch.paths.expand(str(source.get("path")), base)
                source = {**source, "path": str(location)}
            yield Marketplace(name, source, location, origin)
