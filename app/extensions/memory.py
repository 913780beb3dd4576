"""CLAUDE.md and AGENTS.md: the instructions that people keep for their agents."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from roost.app.config.encoding import as_text
from roost.app.config.files import MIB
from roost.app.config.paths import MANAGED, Paths
from roost.app.config.schema import Values
from roost.app.tools.errors import ToolError
from roost.app.tools.textfile import open_regular

_LARGEST_FILE = 4 * MIB
_MOST_HOPS = 4
_FENCE = r"^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
_FENCE_OR_COMMENT = re.compile(
    rf"{_FENCE}|(?P<comment>^ {{0,3}}<!--(?s:.*?)-->[ \t]*\n?)", re.MULTILINE
)
_CODE_OR_IMPORT = re.compile(
    rf"{_FENCE}|(?P<ticks>`+)[^\n]*?(?P=ticks)|(?<!\S)@(?P<path>(?:\\ |\S)+)", re.MULTILINE
)


class MemoryFile(NamedTuple):
    path: Path
    text: str


@dataclass
class Memory:
    """Collects memory files in the order that the model should read them, each only once."""

    root: Path
    """The project. Its files may not pull in anything from outside without approval."""
    paths: Paths
    settings: Values
    may_leave_project: bool
    already_loaded: set[str] = field(default_factory=set)
    files: list[MemoryFile] = field(default_factory=list)
    held_back: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def load_at_start(self, directory: Path) -> None:
        self._load(MANAGED / "CLAUDE.md", is_project=False)
        if self.settings.claude_md:
            self.files.append(MemoryFile(Path("the claudeMd setting"), self.settings.claude_md))
        for path in _candidates(self.paths.claude, self.paths.roost):
            self._load(path, is_project=False)
        self._load_folders([*reversed(directory.parents), directory])

    def load_above(self, file: Path, directory: Path) -> None:
        """The files of the subdirectories between `directory` and `file`."""
        self._load_folders(p for p in reversed(file.parents) if directory in p.parents)

    def _load_folders(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            for path in (
                *_candidates(folder, folder / ".claude", folder / ".roost"),
                folder / "CLAUDE.local.md",
            ):
                # A file above the project is the user's own doing, but a link in it may not be.
                self._load(path, is_project=path.is_relative_to(self.root))

    def _load(self, path: Path, *, is_project: bool, hops: int = 0) -> None:
        if not os.path.isfile(path) or str(real := path.resolve()) in self.already_loaded:
            return
        if self._is_excluded(path, real):
            return
        if is_project and not self.may_leave_project and not real.is_relative_to(self.root):
            self.held_back.append(real)
            return
        self.already_loaded.add(str(real))
        try:
            text = _read(real)
        except (ToolError, OSError) as error:
            self.warnings.append(f"Skipped instructions: {error}")
            return
        if text.strip():
            self.files.append(MemoryFile(path, text.strip()))
        for match in _CODE_OR_IMPORT.finditer(text) if hops < _MOST_HOPS else ():
            if name := (match["path"] or "").replace("\\ ", " "):
                # "See @docs/style.md." ends a sentence.
                for spelling in dict.fromkeys((name, name.rstrip(".,;:!?)"))):
                    self._load(
                        self.paths.expand(spelling, path.parent),
                        is_project=is_project,
                        hops=hops + 1,
                    )

    def _is_excluded(self, path: Path, real: Path) -> bool:
        if not (patterns := self.settings.claude_md_excludes) or path.is_relative_to(MANAGED):
            return False
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB
        return any(glob.globmatch(name, patterns, flags=flags) for name in (path, real))


def _candidates(*folders: Path) -> Iterator[Path]:
    return (folder / name for folder in folders for name in ("AGENTS.md", "CLAUDE.md"))


def _read(path: Path) -> str:
    file, (_, size, _) = open_regular(path)
    with file:
        if size > _LARGEST_FILE:
            raise ToolError(f"{path} is over the limit of 4 MiB.")
        text = as_text(file.read())
    return _FENCE_OR_COMMENT.sub(lambda match: "" if match["comment"] else match[0], text)
