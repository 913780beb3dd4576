"""Checking a plugin or a marketplace before it is published."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.plugins.manifest import (
    MANIFEST,
    PARTS,
    Json,
    read_cached,
    read_manifest,
    shaped,
)
from roost.app.config.plugins.plugin import INLINE, Plugin
from roost.app.config.plugins.stores import LISTING, Marketplace
from roost.app.config.schema import Name
from roost.app.config.settings import Settings
from roost.app.extensions.plugins.archives import is_plugin
from roost.app.extensions.plugins.contents import contents_of
from roost.app.extensions.plugins.origins import origin_of
from roost.app.protocol.text import did_you_mean

_KEYS = (
    *PARTS,
    *("$schema", "name", "displayName", "version", "description", "author", "homepage", "license"),
    *("repository", "keywords", "metadata", "defaultEnabled", "dependencies", "userConfig"),
    "experimental",
)


@dataclass
class Check:
    launch: Launch
    settings: Settings
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def path(self, path: Path) -> None:
        """A folder, or one of the two files in its `.claude-plugin`."""
        root = path.parent.parent if path.is_file() else path
        if path != root / MANIFEST and (root / LISTING).exists():
            self.marketplace(Marketplace(root.name, {}, root))
        elif path in (root, root / MANIFEST) and is_plugin(root):
            self.plugin(root, {})
        else:
            raise RoostError(f"{path} is neither a plugin nor a marketplace.")

    def plugin(self, root: Path, entry: Json) -> None:
        try:
            manifest = read_manifest(root, entry)
        except RoostError as error:
            self.errors.append(str(error))
            return
        shares_root = entry.get("source") in (".", "./")
        plugin = Plugin(manifest.name, root, manifest, INLINE, shares_root=shares_root)
        self.errors += contents_of(plugin, self.launch, self.settings).problems
        self.warnings += plugin.unsupported()
        for key in (key for key in read_cached(root / MANIFEST) if key not in _KEYS):
            advice = did_you_mean(key, _KEYS)
            self.warnings.append(f"{root / MANIFEST}: {key!r} is ignored.{advice}")
        if entry.get("version", manifest.version) != manifest.version:
            self.warnings.append(
                f"{manifest.name} is at {manifest.version}, but listed as {entry['version']}."
            )

    def marketplace(self, market: Marketplace) -> None:
        listed = market.listing.plugins
        if not isinstance(read_cached(market.file).get("owner"), dict):
            self.errors.append(f'{market.file}: it needs an "owner" with a "name".')
        names = Counter(str(entry.get("name")) for entry in listed if isinstance(entry, dict))
        self.errors += (f"{name} is listed {n} times." for name, n in names.items() if n > 1)
        for number, entry in enumerate(listed, 1):
            try:
                shaped(shaped(entry, Json, "its entry").get("name"), Name, "its name")
                if isinstance(origin := origin_of(entry), str):
                    self.plugin(market.folder_of(origin), entry)
            except RoostError as error:
                self.errors.append(f"{market.file}: plugin {number}: {error}")
