"""Merging settings files, from the user's up to managed policy."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field

from roost.app.config.encoding import as_text
from roost.app.config.files import (
    LARGEST_TEXT,
    broken_link,
    editing_object,
    make_folders,
    read_file,
    read_object,
    stamp,
)
from roost.app.config.launch import Launch, Scope
from roost.app.config.origins import FAIL_CLOSED, misplacement
from roost.app.config.paths import MANAGED
from roost.app.config.project import local_settings_root
from roost.app.config.sandbox import Credentials, Filesystem, Network, Sandbox
from roost.app.config.schema import HARMLESS, REPLACING, Behavior, Permissions, Values, Voice
from roost.app.config.trust import Trust, refuse_links, trust_of

_BEHAVIORS: tuple[Behavior, ...] = ("deny", "ask", "allow")
# Each key in these is a setting of its own, with its own origin and validity.
_SECTIONS: dict[str, type[Struct]] = {
    "": Values,
    "permissions.": Permissions,
    "sandbox.": Sandbox,
    "sandbox.filesystem.": Filesystem,
    "sandbox.network.": Network,
    "sandbox.credentials.": Credentials,
    "voice.": Voice,
}
_KNOWN = {name + key for name, shape in _SECTIONS.items() for key in shape.__struct_encode_fields__}
# An empty one allows nothing, where a missing one allows everything.
_ALLOWLISTS = ("allowedHttpHookUrls", "httpHookAllowedEnvVars", "allowedMcpServers")


class RuleText(NamedTuple):
    behavior: Behavior
    text: str
    source: str
    anchor: Path | None = None
    """What a path that starts with one slash is under, if not the project."""


class Withheld(NamedTuple):
    """A setting that waits until its folder is trusted."""

    source: str
    key: str
    value: Any


class Entry(NamedTuple):
    """A setting in force, as one file gave it."""

    source: str
    key: str
    value: Any

    @property
    def is_managed(self) -> bool:
        return self.source.startswith(f"{MANAGED}/")


class _Layer(NamedTuple):
    source: str
    content: dict[str, Any]
    from_repository: bool = False
    anchor: Path | None = None
    is_managed: bool = False


class Settings(Struct):
    trust: Trust
    values: Values = field(default_factory=Values)
    env: dict[str, str] = field(default_factory=dict)
    """The launch environment with the `env` setting on top."""
    rules: list[RuleText] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """Before merging, for settings whose origin matters."""
    withheld: list[Withheld] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class SettingsFiles:
    """One launch's settings files. Asking for `current()` picks up any edit."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        directory, paths = Path(launch.directory), launch.paths
        local = local_settings_root(directory, paths.home)
        self.local = local / ".roost/settings.local.json"
        scopes: dict[Scope, tuple[Path, Path]] = {
            "user": (paths.claude / "settings.json", paths.settings),
            "project": (directory / ".claude/settings.json", directory / ".roost/settings.json"),
            "local": (local / ".claude/settings.local.json", self.local),
        }
        self._user = scopes["user"]
        self._own = {scope: own for scope, (_, own) in scopes.items()}
        sources = () if launch.flags.restricted else launch.flags.setting_sources
        self._files = dict.fromkeys(
            path
            for scope, twins in scopes.items()
            for path in twins
            if scope in sources and str(path) not in launch.skipped_settings
        )
        self._managed = [
            MANAGED / "managed-settings.json",
            *sorted(MANAGED.glob("managed-settings.d/*.json")),
        ]
        self._loaded: tuple[object, Settings] | None = None

    def current(self) -> Settings:
        """Raises BrokenFile rather than go on without a file's deny rules."""
        stamps = [stamp(path) for path in (*self._files, *self._managed, self._launch.paths.state)]
        if not self._loaded or self._loaded[0] != stamps:
            self._loaded = stamps, self._load()
        return self._loaded[1]

    def is_optional(self, path: Path) -> bool:
        """Whether the user may go on without this file. Managed policy is not theirs to skip."""
        return path in self._files

    def reads(self, path: Path) -> bool:
        return path in self._files or path in self._managed

    def editing(self, scope: Scope) -> AbstractContextManager[dict[str, Any]]:
        """The content of Roost's own file for a scope, to change."""
        ignore = self.local.with_name(".gitignore")
        if scope != "user":
            refuse_links(self._launch, self._own[scope], ignore)
            make_folders(self._own[scope].parent, 0o777 & ~self._launch.umask)
        if scope == "local":
            _add_to_ignore_file(ignore, self.local.name)
        return editing_object(self._own[scope])

    def name_of(self, scope: Scope) -> str:
        """The source that settings from Roost's own file for a scope have."""
        return self._name(self._own[scope])

    def _name(self, path: Path) -> str:
        base = None if path in self._user else Path(self._launch.directory)
        return self._launch.paths.shorten(path, base)

    def _layers(self) -> Iterator[_Layer]:
        launch = self._launch
        for path in self._files:
            own = path in self._user
            yield _Layer(self._name(path), read_object(path), not own, path.parent if own else None)
        anchor = Path(file).parent if (file := launch.flags.settings_file) else None
        yield _Layer("--settings", launch.flags.settings or {}, anchor=anchor)
        yield _Layer("--allowedTools", {"permissions": {"allow": [*launch.flags.allowed_tools]}})
        yield _Layer(
            "--disallowedTools", {"permissions": {"deny": [*launch.flags.disallowed_tools]}}
        )
        for path in self._managed:
            yield _Layer(str(path), read_object(path), is_managed=True)

    def _load(self) -> Settings:
        settings = Settings(trust_of(self._launch))
        settings.warnings += filter(None, map(broken_link, self._files))
        merged: dict[str, Any] = {}
        for layer in self._layers():
            for key, value in _valid_entries(layer, settings.warnings):
                if why := misplacement(
                    key, value, is_managed=layer.is_managed, from_repository=layer.from_repository
                ):
                    settings.warnings.append(f"{layer.source}: ignored {key}. {why}")
                    continue
                if layer.from_repository and settings.trust < Trust.FULL and key not in HARMLESS:
                    settings.withheld.append(Withheld(layer.source, key, value))
                    continue
                merged = _merge(merged, _nest(key, value))
                settings.entries.append(Entry(layer.source, key, value))
                for behavior in _BEHAVIORS:
                    if key == f"permissions.{behavior}":
                        settings.rules += (
                            RuleText(behavior, text, layer.source, layer.anchor) for text in value
                        )
        settings.values = msgspec.convert(merged, Values)
        if settings.values.allow_managed_permission_rules_only:
            managed = [*map(str, self._managed)]
            settings.rules = [
                rule
                for rule in settings.rules
                if rule.behavior != "allow" or rule.source in managed
            ]
        settings.env = self._launch.env | {k: str(v) for k, v in settings.values.env.items()}
        return settings


def _add_to_ignore_file(path: Path, name: str) -> None:
    """It may be the user's, so it is only appended to. A new one ignores itself too."""
    old = as_text(read_file(path, LARGEST_TEXT))
    if name not in old.splitlines():
        start = "\n" if old and not old.endswith("\n") else ""
        names = [name] if path.exists() else [path.name, name]
        with path.open("a") as file:
            file.write(start + "\n".join(names) + "\n")


def fault_in(key: str, value: Any) -> str:
    """Why a setting, by its dotted key, cannot have this value. Empty if it can."""
    try:
        msgspec.convert(_nest(key, value), Values)
    except msgspec.ValidationError as error:
        return str(error).partition(" - at ")[0].replace("`", "")
    return ""


def _valid_entries(layer: _Layer, warnings: list[str]) -> Iterator[tuple[str, Any]]:
    """A layer's known settings by dotted key. One bad entry costs only itself."""

    def is_valid(key: str, value: Any) -> bool:
        if cause := fault_in(key, value):
            if cause.startswith("Invalid enum"):
                cause = f"Roost has no {value!r}"
            warnings.append(f"{layer.source}: skipped a bad {key} entry. {cause}.")
        return not cause

    def valid_part(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [item for item in value if is_valid(key, [item])] or None
        if isinstance(value, dict):
            return {name: v for name, v in value.items() if is_valid(key, {name: v})} or None
        return value if is_valid(key, value) else None

    for key, value in _dotted(layer.content):
        if key in _KNOWN and key in FAIL_CLOSED and layer.is_managed:
            yield key, value if is_valid(key, value) else FAIL_CLOSED[key]
            continue
        if value == [] and key in _ALLOWLISTS:
            yield key, value
        if key not in _KNOWN or value in ([], {}):
            continue
        if (value := valid_part(key, value) if fault_in(key, value) else value) is not None:
            yield key, value


def _dotted(content: dict[str, Any], section: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in content.items():
        if isinstance(value, dict) and f"{section}{key}." in _SECTIONS:
            yield from _dotted(value, f"{section}{key}.")
        else:
            yield section + key, value


def _nest(key: str, value: Any) -> dict[str, Any]:
    outer, _, inner = key.partition(".")
    return {outer: _nest(inner, value) if inner else value}


def _merge(lower: dict[str, Any], higher: dict[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in higher.items():
        below = lower.get(key)
        if isinstance(below, dict) and isinstance(value, dict):
            value = _merge(below, value)
        elif isinstance(below, list) and isinstance(value, list) and key not in REPLACING:
            value = below + [item for item in value if item not in below]
        merged[key] = value
    return merged
