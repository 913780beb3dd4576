"""What a confined command may do with each part of the file system."""

import os
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from roost.app.config.project import CONFIG_FOLDERS


class Access(Enum):
    HIDDEN = "hidden"
    READ = "read-only"
    WRITE = "writable"


Zones = dict[Path, Access]
"""A path takes the access of the nearest zone that holds it."""

# Something outside the sandbox runs, or obeys, what these hold.
PROJECT_CONFIG = (*CONFIG_FOLDERS, ".mcp.json", ".vscode", ".idea")
_HOME_CONFIG = (
    *(".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".bash_logout", ".profile"),
    *(".zshrc", ".zprofile", ".zshenv", ".zlogin", ".zlogout", ".gitconfig", ".config/git"),
    ".claude.json",
)
_GIT_CONFIG = ("hooks", "config", "config.worktree", "commondir", "gitdir")
_BARE_REPOSITORY = ("HEAD", "objects", "refs")


def access_to(path: Path, zones: Zones) -> Access:
    return next(zones[holder] for holder in (path, *path.parents) if holder in zones)


@dataclass
class Grounds:
    """The paths that settings and the session give, before they are weighed against each other."""

    home: Path
    projects: list[Path] = field(default_factory=list)
    git_folders: list[Path] = field(default_factory=list)
    own: list[Path] = field(default_factory=list)
    """Writable whatever else holds: the session's folder, and its temporary one."""
    writable: list[Path] = field(default_factory=list)
    read_only: list[Path] = field(default_factory=list)
    readable: list[Path] = field(default_factory=list)
    hidden: list[Path] = field(default_factory=list)

    def zones(self) -> Zones:
        locked = {*self.read_only, *_with_links(self._configuration())}
        given = (*self.projects, *self.git_folders, *self.writable)
        writable = {path for path in given if not _nearest(path, locked)}
        writable |= set(self.own) - locked
        hidden = set(self.hidden)
        ruling_sight, ruling_writes = {*hidden, *self.readable, *self.own}, writable | locked

        def access(path: Path) -> Access:
            if _nearest(path, ruling_sight) in hidden:
                return Access.HIDDEN
            return Access.WRITE if _nearest(path, ruling_writes) in writable else Access.READ

        named = {Path("/"), *writable, *locked, *self.readable, *self.hidden}
        zones = {
            path: access(path)
            for path in named
            if path == path.parent or access(path) is not access(path.parent)
        }
        # A folder that is a zone cannot be renamed to get at, or to replace, what is locked in it.
        for parent in {parent for path in zones for parent in path.parents} - zones.keys():
            if access(parent) is Access.WRITE:
                zones[parent] = Access.WRITE
        return zones

    def _configuration(self) -> Iterator[Path]:
        yield from (self.home / name for name in (*_HOME_CONFIG, *PROJECT_CONFIG))
        for project in self.projects:
            yield from (project / name for name in PROJECT_CONFIG)
            rest = (project / name for name in (*_HOME_CONFIG, *_BARE_REPOSITORY))
            yield from filter(os.path.lexists, rest)
        for git in self.git_folders:
            yield git / "hooks"
            for folder in (git, *git.glob("worktrees/*"), *_modules(git / "modules")):
                yield from filter(os.path.lexists, (folder / name for name in _GIT_CONFIG))

    def traps(self) -> list[Path]:
        """Files that would redirect git, and whose names cannot be reserved without breaking it."""
        heads = (project / "HEAD" for project in self.projects if not (project / ".git").exists())
        redirects = (git / "commondir" for git in self.git_folders)
        return [path for path in (*heads, *redirects) if not os.path.lexists(path)]


def _nearest(path: Path, holders: Container[Path]) -> Path | None:
    return next((holder for holder in (path, *path.parents) if holder in holders), None)


def _modules(top: Path) -> Iterator[Path]:
    """Submodules' git folders, found without walking their objects."""
    for folder, inner, files in os.walk(top):
        if "HEAD" in files:
            yield Path(folder)
            inner[:] = {"modules"}.intersection(inner)


def _with_links(paths: Iterable[Path]) -> Iterator[Path]:
    """Dotfiles are often links into a repository, which may be the project."""
    for path in paths:
        yield path.resolve()
        if path.name in PROJECT_CONFIG:
            for pattern in ("*", "skills/*", "agents/*", "commands/*", "hooks/*"):
                yield from (link.resolve() for link in path.glob(pattern) if link.is_symlink())
