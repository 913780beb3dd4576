"""The places that skills, agents, styles and hooks come from. A plugin is one more of them."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.paths import MANAGED
from roost.app.config.project import CONFIG_FOLDERS, checkout_of, main_checkout_of, project_folders
from roost.app.config.trust import Trust, trust_of

Kind = Literal["managed", "flag", "user", "project", "added", "plugin", "bundled"]
UNTRUSTED = "this folder has not been trusted. To trust it, run `roost trust` there"


@dataclass(frozen=True)
class Source:
    kind: Kind
    folder: Path
    """It holds `skills/`, `commands/`, `agents/` and `output-styles/`."""
    namespace: str = ""
    """What it defines is named `namespace:name`."""
    placeholders: tuple[tuple[str, str], ...] = ()
    """Each replaces `${NAME}` in its text, and is in its hooks' environment."""
    places: tuple[tuple[str, Path], ...] = ()
    """Where a part such as `skills` is, if not in the folder of that name."""
    untrusted_root: Path | None = None
    """If set, it may only give text, and only from files inside this folder."""
    barred: tuple[str, ...] = ()
    """The parts that are not taken from it."""
    secrets: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Placeholders for its hooks and servers alone, which the model never reads."""
    inline: tuple[tuple[str, str, str], ...] = ()
    """Hooks and servers that a manifest spells out: the part, the file and their JSON."""
    main_agent: str = ""
    """What a session runs as, unless the user says otherwise."""
    comes_with_project: bool = False
    """A plugin that nobody installed, so its servers need approval as the project's do."""

    @property
    def is_trusted(self) -> bool:
        return self.untrusted_root is None

    def places_of(self, part: str) -> list[Path]:
        if part in self.barred:
            return []
        return [place for name, place in self.places if name == part] or [self.folder / part]

    def inline_of(self, part: str) -> list[tuple[str, Any]]:
        return [(origin, json.loads(text)) for name, origin, text in self.inline if name == part]

    def qualify(self, name: str) -> str:
        return f"{self.namespace}:{name}" if self.namespace else name

    def expand(self, text: str) -> str:
        for name, value in self.placeholders:
            text = text.replace(f"${{{name}}}", value)
        return text


BUNDLED = Source("bundled", Path(__file__).with_name("bundled"))


def sources_of(launch: Launch, added: Iterable[Path] = ()) -> list[Source]:
    """Those that the flags allow. Within a kind, the first wins a clash of names."""
    found = [] if launch.is_bare else [Source("managed", MANAGED / ".claude")]
    if not launch.is_safe_mode:
        if not launch.is_bare:
            found += _discovered(launch)
        for folder in added:
            found += _in_folders("added", [folder], replace(launch, directory=str(folder)))
    # In the home folder, `.claude` is both the user's and the project's.
    by_folder: dict[Path, Source] = {}
    for source in (*found, BUNDLED):
        if os.path.isdir(source.folder):
            by_folder.setdefault(source.folder, source)
    return list(by_folder.values())


def nested_sources(launch: Launch, folders: Iterable[Path]) -> list[Source]:
    """Those of the project's subdirectories, which count once a file there has been touched."""
    found: list[Source] = []
    if discovers(launch, "project"):
        for folder in folders:
            # A repository that was cloned inside the project has its own trust.
            is_foreign = main_checkout_of(folder) != main_checkout_of(Path(launch.directory))
            owner = replace(launch, directory=str(folder)) if is_foreign else launch
            found += _in_folders("project", [folder], owner)
    return found


def discovers(launch: Launch, scope: Literal["user", "project", "local"]) -> bool:
    return scope in launch.flags.setting_sources and not (launch.is_bare or launch.is_safe_mode)


def refuse_options_in(command: str, subject: str) -> None:
    if "${user_config." in command:
        cause = "a shell would run whatever the option holds"
        raise RoostError(f"{subject} cannot have ${{user_config.…}} in its command: {cause}.")


def ranked(sources: Iterable[Source], order: tuple[Kind, ...]) -> list[Source]:
    return sorted(sources, key=lambda source: order.index(source.kind))


def _discovered(launch: Launch) -> Iterator[Source]:
    if discovers(launch, "user"):
        yield from (Source("user", folder) for folder in (launch.paths.roost, launch.paths.claude))
    if discovers(launch, "project"):
        yield from _in_folders("project", project_folders(Path(launch.directory)), launch)


def _in_folders(kind: Kind, folders: Iterable[Path], launch: Launch) -> Iterator[Source]:
    is_trusted = trust_of(launch) is Trust.FULL
    for folder in folders:
        root = None if is_trusted else (checkout_of(folder) or folder).resolve()
        yield from (Source(kind, folder / name, untrusted_root=root) for name in CONFIG_FOLDERS)
