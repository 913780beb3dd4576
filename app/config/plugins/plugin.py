"""One plugin on disk, and where its parts are."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.paths import Paths
from roost.app.config.plugins.manifest import Manifest

INLINE, SKILLS_DIR = "inline", "skills-dir"
"""What stands for the marketplace of a plugin from the command line or from a skills folder."""
USUAL_PLACES = {
    "skills": "skills",
    "commands": "commands",
    "agents": "agents",
    "outputStyles": "output-styles",
    "themes": "themes",
    "workflows": "workflows",
    "hooks": "hooks/hooks.json",
    "mcpServers": ".mcp.json",
    "lspServers": ".lsp.json",
    "monitors": "monitors/monitors.json",
}
_ADDING = ("skills", "hooks", "mcpServers", "lspServers")
_MAY_BE_INLINE = ("hooks", "mcpServers", "lspServers", "monitors", "channels")
_UNSUPPORTED = {"lspServers": "language servers", "workflows": "workflows", "channels": "channels"}


@dataclass
class Plugin:
    id: str
    root: Path
    manifest: Manifest
    keeper: str = ""
    """Whose files these are, if Roost did not install them."""
    scope: str = "user"
    version: str = ""
    is_enabled: bool = True
    obstacle: str = ""
    """Why it does not load even if enabled."""
    shares_root: bool = False
    """Its folder is a whole marketplace, whose other skills are not its own."""
    _places: dict[str, list[Path]] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def marketplace(self) -> str:
        return self.id.partition("@")[2]

    @property
    def needs(self) -> dict[str, str]:
        return self.manifest.needs(self.marketplace)

    @property
    def is_active(self) -> bool:
        return self.is_enabled and not self.obstacle

    def places(self, part: str) -> list[Path]:
        """The files and folders of a part that exist."""
        if part not in self._places:
            names = [name for name in self.manifest.parts.get(part, ()) if isinstance(name, str)]
            is_adding = part in _ADDING and not (part == "skills" and self.shares_root)
            if part in USUAL_PLACES and (is_adding or part not in self.manifest.parts):
                names.insert(0, USUAL_PLACES[part])
            there = (n for n in names if stays_inside(n) and os.access(f"{self.root}/{n}", os.F_OK))
            self._places[part] = list(dict.fromkeys(self.root / name for name in there))
        return self._places[part]

    def inline(self, part: str) -> list[dict[str, Any]]:
        return [given for given in self.manifest.parts.get(part, ()) if isinstance(given, dict)]

    def themes(self) -> list[Path]:
        found = (sorted(p.glob("*.json")) if p.is_dir() else [p] for p in self.places("themes"))
        return [path for paths in found for path in paths]

    def faults(self) -> list[str]:
        """What it names that is left out."""
        return [
            f"{self.id}: skipped {str(given)[:80]!r} in its {part}: {cause}."
            for part, listed in self.manifest.parts.items()
            for given in listed
            if (cause := self._fault(part, given))
        ]

    def unsupported(self) -> list[str]:
        return [
            f"{self.id}: Roost does not run {what}, so it goes without them."
            for part, what in _UNSUPPORTED.items()
            if self.places(part) or self.inline(part)
        ]

    def _fault(self, part: str, given: Any) -> str:
        if not isinstance(given, str):
            return "" if isinstance(given, dict) and part in _MAY_BE_INLINE else "expected a path"
        if not stays_inside(given):
            return "it leads outside the plugin"
        return "" if self.root / given in self.places(part) else "there is no such file"


def stays_inside(name: str) -> bool:
    return not name.startswith("/") and "\0" not in name and ".." not in name.split("/")


def inside(root: Path, name: str) -> Path:
    """The folder at `name`, which not even a link may take outside `root`."""
    if not (stays_inside(name) and (root / name).resolve().is_relative_to(root.resolve())):
        raise RoostError(f"The path {name!r} leads outside its repository.")
    if not (root / name).is_dir():
        raise RoostError(f"Its source has no folder {name!r}.")
    return root / name


def data_folder(paths: Paths, plugin: str) -> Path:
    """Roost's own even for a plugin of Claude Code's, whose folders are never written."""
    return paths.plugins / "data" / re.sub(r"[^A-Za-z0-9_-]", "-", plugin)
