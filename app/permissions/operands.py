"""Finding the files that a word in a command stands for."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from roost.app.permissions.shell.syntax import Word

_MOST_ENTRIES = 3_000
_MOST_LEVELS = 1_000
_MOST_FOLDERS = 8


class Unknown(Exception):
    """Only running the command would tell, or finding out would take too long."""


class Locator:
    """Follows one script's changes of directory. Its work is bounded, for the whole script."""

    def __init__(self, directory: Path, home: Path) -> None:
        self.directories: list[Path] | None = [directory]
        """Everywhere that the shell might be by now; None for anywhere."""
        self._home = home
        self._entries, self._levels = _MOST_ENTRIES, _MOST_LEVELS

    def change_directory(self, word: Word | None, is_certain: bool) -> None:
        try:
            if not word or word.glob or word.spelling.startswith(("-", "+")):
                raise Unknown
            # `cd ..` leaves a link the way that it came.
            reached = [Path(os.path.normpath(path)) for path in self.named_by(word)]
        except Unknown:
            self.directories = None
            return
        stayed = [] if is_certain else self.directories
        possible = list(dict.fromkeys([*reached, *(stayed or ())]))
        is_known = stayed is not None and len(possible) <= _MOST_FOLDERS
        self.directories = possible if is_known else None

    def named_by(self, word: Word, text: str | None = None) -> list[Path]:
        """The word as a path, or `text` in its place, with any glob left as it is."""
        text = word.spelling if text is None else text
        if word.is_dynamic:
            raise Unknown
        if word.from_home:
            return [self._home / text[1:].lstrip("/")]
        if text.startswith("/"):
            return [Path("/", text.lstrip("/"))]
        if self.directories is None:
            raise Unknown
        return [directory / text for directory in self.directories]

    def files(self, word: Word, *, expands: bool) -> Iterator[Path]:
        """For a glob, the folder that it starts in and, if it `expands`, the files it matches."""
        if self._levels < 0:
            raise Unknown
        parts = (word.glob or "").split("/")
        fixed = next((i for i, part in enumerate(parts) if any(c in part for c in "*?[")), 0)
        if ".." in parts[fixed:] or (word.glob and any(p[:2] in (".*", ".?") for p in parts[:-1])):
            raise Unknown
        start = "/".join([*parts[:fixed], ""]) if word.glob else None
        for path in self.named_by(word, start):
            found = [path]
            if word.glob and expands:
                for part in parts[fixed:]:
                    found = [match for folder in found for match in self._matches(folder, part)]
            for file in found if word.glob and expands and found else [path]:
                self._spend(file)
                yield file

    def under(self, folder: str) -> Iterator[str]:
        unvisited = [folder]
        while unvisited:
            for entry in self._list(unvisited.pop()):
                yield entry.path
                if entry.name != ".git" and entry.is_dir(follow_symlinks=False):
                    unvisited.append(entry.path)

    def _spend(self, file: Path) -> None:
        """Following a path's links costs a system call for each of its levels."""
        self._levels -= len(file.parts) + 2
        if self._levels < 0:
            raise Unknown

    def _matches(self, folder: Path, pattern: str) -> list[Path]:
        # Shells differ on `**`, and on classes such as [[:alpha:]] Python differs from them.
        if pattern == "**" or "[:" in pattern:
            raise Unknown
        names = [
            entry.name
            for entry in self._list(str(folder))
            if fnmatchcase(entry.name, pattern.replace("[^", "[!") or "*")
            and (pattern.startswith(".") or not entry.name.startswith("."))
        ]
        if any(name.startswith("-") for name in names):
            raise Unknown  # The program would take it for a flag.
        return [folder / name for name in names]

    def _list(self, folder: str) -> Iterator[os.DirEntry[str]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                self._entries -= 1
                if self._entries < 0:
                    raise Unknown
                yield entry
