"""Copies of files, each named for its content."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from roost.app.config.files import make_private_folder, replace_file
from roost.app.tools.textfile import open_regular


def content_of(path: Path) -> bytes | None:
    """None if there is no file."""
    if not path.exists():
        return None
    with open_regular(path)[0] as file:
        return file.read()


def name_of(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


class Copies:
    def __init__(self, session_folder: Path) -> None:
        self._folder = session_folder / "checkpoints"

    def keep(self, path: Path) -> str | None:
        if (content := content_of(path)) is not None:
            copy = make_private_folder(self._folder) / str(name_of(content))
            if not copy.exists():
                replace_file(copy, content)
            return copy.name
        return None

    def path_of(self, name: str) -> Path:
        return self._folder / Path(name).name

    def keep_only(self, names: Collection[str | None]) -> None:
        for copy in self._folder.glob("*"):
            if copy.name not in names:
                copy.unlink(missing_ok=True)
