"""Files that get to run code or change what Roost allows, so writing one always asks."""

import os
from itertools import pairwise
from pathlib import Path

from roost.app.config.paths import Paths
from roost.app.config.project import CONFIG_FOLDERS
from roost.app.permissions.folding import folded

_FOLDERS = {".git", ".vscode", ".idea", ".husky", ".cargo", ".devcontainer", ".yarn", ".mvn"}
# A plugin that is loaded from inside the project runs what these name from the next prompt on.
_FOLDERS |= {".claude-plugin"}
_PAIRS = {(".config", "git"), ("hooks", "hooks.json"), ("monitors", "monitors.json")}
_FILES = {
    *(".gitconfig", ".gitmodules", ".profile", ".envrc", ".ripgreprc"),
    *(".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".bash_logout"),
    *(".zshrc", ".zprofile", ".zshenv", ".zlogin", ".zlogout"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml", ".pnp.cjs", ".pnp.loader.mjs", ".pnpmfile.cjs"),
    *("bunfig.toml", ".bunfig.toml", ".bazelrc", ".bazelversion", ".bazeliskrc"),
    *(
        ".pre-commit-config.yaml",
        "lefthook.yml",
        "lefthook.yaml",
        ".lefthook.yml",
        ".lefthook.yaml",
    ),
    *("gradle-wrapper.properties", "maven-wrapper.properties", ".devcontainer.json"),
    *("pyrightconfig.json", ".mcp.json", ".claude.json"),
}


def is_protected(path: Path, paths: Paths) -> bool:
    name = folded(path)
    parts = name.split("/")
    homes = f"{folded(paths.roost)}/", f"{folded(paths.claude)}/"
    if parts[-1] in _FILES or f"{name}/".startswith(homes):
        return True
    return _is_linked_dotfile(path, paths) or any(
        part in _FOLDERS
        or (part in CONFIG_FOLDERS and following != "worktrees")
        or (part, following) in _PAIRS
        for part, following in pairwise([*parts, ""])
    )


def _is_linked_dotfile(path: Path, paths: Paths) -> bool:
    """People keep these in a repository under other names, and link to them."""
    own = (paths.claude, paths.claude / "settings.json", paths.settings)
    links = filter(os.path.islink, map(str, (*own, *(f"{paths.home}/{name}" for name in _FILES))))
    return any(path.is_relative_to(os.path.realpath(link)) for link in links)
