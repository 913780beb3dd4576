"""The kinds of place that a marketplace's plugin comes from. Each puts it in a folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.plugins.manifest import Json, shaped
from roost.app.config.plugins.plugin import inside
from roost.app.config.plugins.stores import Marketplace
from roost.app.config.plugins.versions import newest
from roost.app.config.settings import Settings
from roost.app.extensions.plugins import fetching
from roost.app.extensions.plugins.archives import is_plugin, unpack

Confirm = Callable[[str], bool]


class Fetched(NamedTuple):
    root: Path
    within: Path
    """Its links may lead this far."""
    commit: str = ""
    version: str = ""
    """From the tag or the package that was fetched."""


@dataclass(frozen=True)
class Errand:
    name: str
    market: Marketplace
    launch: Launch
    settings: Settings
    scratch: Path
    ranges: list[str]
    """The versions that other plugins need."""
    confirm: Confirm

    def clone(self, address: str, path: str, ref: str = "", sha: str = "") -> Fetched:
        env, checkout, prefix = self.settings.env, self.scratch / "git", f"{self.name}--v"
        tags = fetching.tags_of(address, env) if self.ranges else []
        released = [tag.removeprefix(prefix) for tag in tags if tag.startswith(prefix)]
        if version := newest(released, self.ranges) if released else None:
            ref, sha = f"refs/tags/{prefix}{version}", ""
        commit = fetching.clone(address, checkout, env, ref, sha)
        return Fetched(inside(checkout, path), checkout, commit, version or "")


class Origin(Struct, frozen=True, tag_field="source"):
    def fetch(self, errand: Errand) -> Fetched:
        raise NotImplementedError


class Git(Origin, frozen=True, tag="url"):
    url: str
    path: str = "."
    ref: str = ""
    sha: str = ""

    def fetch(self, errand: Errand) -> Fetched:
        return errand.clone(self.url, self.path, self.ref, self.sha)


class GitFolder(Git, frozen=True, tag="git-subdir"):
    pass


class GitHub(Origin, frozen=True, tag="github"):
    repo: Annotated[str, Meta(pattern=f"^{fetching.SHORTHAND.pattern}$")]
    path: str = "."
    ref: str = ""
    sha: str = ""

    def fetch(self, errand: Errand) -> Fetched:
        return errand.clone(self.repo, self.path, self.ref, self.sha)


class Npm(Origin, frozen=True, tag="npm"):
    package: str
    version: str = ""
    registry: str = ""

    def fetch(self, errand: Errand) -> Fetched:
        folder, env = errand.scratch / "npm", errand.settings.env
        archive = fetching.npm_pack(self.package, self.version, self.registry, folder, env)
        root = unpack(archive, errand.scratch / "unpacked")
        return Fetched(root, root)


class Archive(Origin, frozen=True, tag="archive"):
    url: str
    sha256: str = ""

    def fetch(self, errand: Errand) -> Fetched:
        found = fetching.download(self.url, archive := errand.scratch / "zip", errand.settings.env)
        if self.sha256 and found != self.sha256.lower():
            raise RoostError(f"Its archive has the SHA-256 {found}, not {self.sha256}.")
        root = unpack(archive, errand.scratch / "unpacked")
        return Fetched(root, root, found)


class Command(Origin, frozen=True, tag="command"):
    # Short and plain, so that the user sees all that they agree to.
    command: Annotated[str, Meta(pattern=r"^(?!.* {4})[ -~]{1,500}\Z")]
    timeout: Annotated[int, Meta(ge=1, le=600)] = 60

    def fetch(self, errand: Errand) -> Fetched:
        values, home = errand.settings.values, errand.launch.paths.home
        is_off = values.disable_command_plugin_sources
        if values.allow_managed_hooks_only if is_off is None else is_off:
            raise RoostError("Managed settings forbid plugins that come from a command.")
        if not errand.confirm(f"{errand.name} comes from this command. Run it?\n{self.command}"):
            raise RoostError("Its command was not run. To agree to it beforehand, pass --yes.")
        command = ["/bin/sh", "-c", self.command]
        printed = fetching.run(command, home, errand.settings.env, self.timeout).strip()
        if not ((root := Path(printed)).is_absolute() and is_plugin(root)):
            raise RoostError(f"Its command printed {printed[:200]!r}, not a plugin's folder.")
        if Path(errand.launch.directory).is_relative_to(root.resolve()):
            raise RoostError(f"Its command printed {root}, which holds the current folder.")
        return Fetched(root, root)


_ANY: Any = Git | GitFolder | GitHub | Npm | Archive | Command


def origin_of(entry: Json) -> Origin | str:
    origin: Origin | str = shaped(entry.get("source"), _ANY | str, "its source")
    return origin


def fetch(origin: Origin | str, errand: Errand) -> Fetched:
    if isinstance(origin, Origin):
        return origin.fetch(errand)
    market, commit = errand.market, ""
    folder, kind = market.folder_of(origin), market.source.get("source")
    is_repository = (market.root / ".git").exists()
    if errand.ranges and is_repository:
        address = market.source.get("repo") or market.source.get("url") or market.root
        tagged = errand.clone(str(address), str(folder.relative_to(market.root)))
        if tagged.version:
            return tagged
    # A local folder's commit says nothing of the edits in it.
    if is_repository and kind in ("github", "git"):
        commit = fetching.git(market.root, errand.settings.env, "rev-parse", "HEAD")
    return Fetched(folder, market.root, commit)
