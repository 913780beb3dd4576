"""Starting a plugin, and tagging a release of one."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.plugins.locks import require_allowed
from roost.app.config.plugins.manifest import MANIFEST, read_manifest
from roost.app.config.plugins.plugin import SKILLS_DIR
from roost.app.config.plugins.stores import LISTING, Marketplace
from roost.app.config.plugins.versions import newest
from roost.app.config.schema import NAME
from roost.app.extensions.plugins.fetching import git
from roost.app.extensions.plugins.shop import Shop
from roost.app.extensions.plugins.validating import Check

_GREETING = {"type": "command", "command": 'echo "A plugin is loaded from $CLAUDE_PLUGIN_ROOT"'}
STARTERS = {
    "skills": ("skills/hello/SKILL.md", "---\ndescription: Greet the user\n---\nSay hello.\n"),
    "agents": (
        "agents/helper.md",
        "---\nname: helper\ndescription: Say when to use this agent\n---\nSay what it does.\n",
    ),
    "hooks": (
        "hooks/hooks.json",
        json.dumps({"hooks": {"SessionStart": [{"hooks": [_GREETING]}]}}, indent=2) + "\n",
    ),
    "mcp": (".mcp.json", json.dumps({"mcpServers": {}}, indent=2) + "\n"),
    "output-style": (
        "output-styles/plain.md",
        "---\ndescription: Plain words\nkeep-coding-instructions: true\n---\nUse plain words.\n",
    ),
}


def scaffold(shop: Shop, name: str, description: str, parts: Iterable[str]) -> None:
    """In the skills folder, where it loads with no marketplace."""
    require_allowed(name, {"source": SKILLS_DIR}, shop.settings.values)
    if not re.match(NAME, name):
        raise RoostError(f"A plugin's name has only letters, digits, dots and hyphens: {name!r}.")
    root = make_private_folder(shop.launch.paths.roost / "skills") / name
    shown = shop.launch.paths.shorten(root)
    if (root / MANIFEST).exists():
        raise RoostError(f"There is already a plugin in {shown}.")
    manifest = json.dumps({"name": name, "version": "0.1.0", "description": description}, indent=2)
    for file, text in [(MANIFEST, f"{manifest}\n"), *(STARTERS[p] for p in ("skills", *parts))]:
        if not (path := root / file).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    shop.said.append(f"Made {name}@{SKILLS_DIR} in {shown}. Try /{name}:hello.")


def release_tag(shop: Shop, root: Path, version: str, *, is_forced: bool) -> str:
    """The tag that a release of this plugin gets, if it is fit for one."""
    if not (root / MANIFEST).exists():
        raise RoostError(f"There is no {MANIFEST} in {root}.")
    check = Check(shop.launch, shop.settings)
    check.plugin(root, {})
    if check.errors:
        raise RoostError("\n".join(check.errors))
    manifest = read_manifest(root, {})
    claims = {version, manifest.version, _listed_version(root, manifest.name)} - {""}
    if len(claims) > 1:
        given = " and ".join(sorted(claims))
        raise RoostError(f"Its manifest, marketplace and tag must agree, but they give {given}.")
    if not (agreed := newest(claims, [])):
        raise RoostError('Its manifest needs a "version" such as 1.2.0.')
    if not is_forced and git(root, shop.settings.env, "status", "--porcelain", "--", "."):
        raise RoostError("It has changes that are not committed.")
    return f"{manifest.name}--v{agreed}"


def _listed_version(root: Path, name: str) -> str:
    if not (top := next((d for d in (root, *root.parents) if (d / LISTING).exists()), None)):
        return ""
    return str(Marketplace("", {}, top).entries.get(name, {}).get("version", ""))
