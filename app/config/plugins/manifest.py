"""What a plugin says about itself, together with what its marketplace says about it."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from roost.app.config.files import MIB, BrokenFile, Stamp, read_object, stamp
from roost.app.config.schema import NAME, Name

T = TypeVar("T")
Json = dict[str, Any]
_LARGEST_FILE = 16 * MIB
MANIFEST = ".claude-plugin/plugin.json"
PARTS = (
    *("skills", "commands", "agents", "outputStyles", "themes", "workflows", "channels"),
    *("hooks", "mcpServers", "lspServers", "monitors"),
)


class Option(Struct, frozen=True):
    type: Literal["string", "number", "boolean", "directory", "file"] = "string"
    title: str = ""
    description: str = ""
    sensitive: bool = False
    required: bool = False
    multiple: bool = False
    default: Any = None
    min: float | None = None
    max: float | None = None


class Dependency(Struct, frozen=True):
    name: Name
    marketplace: Name | None = None
    version: str = ""


class Manifest(Struct, frozen=True, rename="camel"):
    name: Name
    version: str = ""
    description: str = ""
    default_enabled: bool = True
    dependencies: list[str | Dependency] = []
    user_config: dict[Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*\Z")], Option] = {}
    parts: dict[str, list[Any]] = {}
    """The paths and inline definitions that it gives for each of `PARTS`."""

    def needs(self, marketplace: str) -> dict[str, str]:
        """Each dependency's id, and its range of versions."""
        return dict(_need(each, marketplace) for each in self.dependencies)


def read_manifest(root: Path, entry: Mapping[str, Any]) -> Manifest:
    """`entry` is its marketplace's. Unless that is `strict: false`, their parts add up."""
    own = read_cached(root / MANIFEST)
    if own and "name" not in own:
        raise BrokenFile(root / MANIFEST, 'it needs a "name"')
    parts: dict[str, list[Any]] = {}
    for giver in (entry,) if entry.get("strict") is False else (own, entry):
        trial = giver.get("experimental")
        for part, given in {**giver, **(trial if isinstance(trial, dict) else {})}.items():
            if part in PARTS and given is not None:
                parts.setdefault(part, []).extend(given if isinstance(given, list) else [given])
    decided = {key: entry[key] for key in ("defaultEnabled",) if key in entry}
    merged = {"name": root.name, **entry, **own, **decided, "parts": parts}
    return shaped({k: v for k, v in merged.items() if v is not None}, Manifest, root / MANIFEST)


def shaped(content: Any, shape: type[T], where: Path | str) -> T:
    try:
        return msgspec.convert(content, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = str(error).replace("`", "").replace("$.", "")
        plain = "a name of letters, digits, dots and hyphens"
        raise BrokenFile(where, cause.replace(f"str matching regex {NAME!r}", plain)) from None


def read_cached(path: Path) -> Json:
    """Shared by every session, so it must not be changed."""
    version = stamp(path)
    return _read(path, version) if version else {}


@lru_cache(maxsize=512)
def _read(path: Path, _stamp: Stamp) -> Json:
    return read_object(path, _LARGEST_FILE)


def _need(given: str | Dependency, marketplace: str) -> tuple[str, str]:
    if isinstance(given, str):
        return given if "@" in given else f"{given}@{marketplace}", ""
    return f"{given.name}@{given.marketplace or marketplace}", given.version
