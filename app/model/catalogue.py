"""The API's own list of models, which knows of ones released after this build."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from roost.app.config.files import make_private_folder, replace_file, stamp
from roost.app.config.paths import Paths, short_hash
from roost.app.model.table import EFFORTS, Model, built_in

_FRESH_SECONDS = 24 * 3600


class Catalogue:
    def __init__(self, paths: Paths, url: str) -> None:
        self._file: Path = paths.cache / f"models-{short_hash(url)}.json"

    @property
    def is_stale(self) -> bool:
        written = stamp(self._file)
        return not written or time.time() - written[0] / 1e9 > _FRESH_SECONDS

    def models(self) -> list[Model]:
        try:
            entries = msgspec.json.decode(self._file.read_bytes(), type=list[dict[str, Any]])
            return [_model(entry) for entry in entries]
        except (OSError, ValueError, KeyError):
            return []

    def store(self, entries: list[dict[str, Any]]) -> None:
        make_private_folder(self._file.parent)
        replace_file(self._file, msgspec.json.encode(entries))


def _model(entry: dict[str, Any]) -> Model:
    known = built_in(entry["id"])
    model = known or Model(entry["id"], efforts=(), thinking="none", context_window=200_000)
    model = replace(
        model,
        id=entry["id"],
        # Only a model that is open to everyone may stand for its line's alias.
        line=entry.get("line") if entry.get("lifecycle") == "active" else None,
        context_window=entry.get("max_input_tokens") or model.context_window,
        max_output_tokens=entry.get("max_tokens") or (known.max_output_tokens if known else 16_000),
    )
    # A gateway may describe its models in a shape of its own.
    with suppress(KeyError, TypeError, AttributeError):
        return _with_capabilities(model, entry["capabilities"])
    return model


def _with_capabilities(model: Model, capabilities: dict[str, Any]) -> Model:
    def supports(group: dict[str, Any], name: str) -> bool:
        return bool((group.get(name) or {}).get("supported"))

    efforts = tuple(level for level in EFFORTS if supports(capabilities["effort"], level))
    if supports(kinds := capabilities["thinking"]["types"], "adaptive"):
        return replace(model, efforts=efforts, thinking="adaptive")
    thinks = supports(kinds, "enabled")
    return replace(model, efforts=efforts, thinking="budget" if thinks else "none")
