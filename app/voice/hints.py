"""The words of a project. Files are only read: git could run an untrusted folder's commands."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from roost.app.config.encoding import as_text, is_binary
from roost.app.config.project import branch_of
from roost.app.voice.respelling import Respeller

_TERMS = ("git", "JSON", "regex", "OAuth", "localhost", "API", "CLI", "async", "npm", "refactor")
# Only names of several parts: the model can spell the rest.
_IDENTIFIER = re.compile(r"\b[^\W\d_][^\W_]*(?:(?:_[^\W_]+)+|[a-z][A-Z][^\W_]+)\b")
_NOT_THE_USERS = {"node_modules", "__pycache__", "venv", "vendor"}
_MOST_LISTED = 5_000
_MOST_READ = 200
_BYTES_A_FILE = 32_000
_LONGEST_NAME = 40
_MOST_HINTS = 60
_FRESH_SECONDS = 60


class Hints(NamedTuple):
    words: list[str]
    """For the model, the likeliest first."""
    respell: Callable[[str], str]


def hints_for(directory: Path, context: str) -> Hints:
    files, identifiers = _survey(directory, time.monotonic() // _FRESH_SECONDS)
    own = [directory.name, branch_of(directory)]
    mentioned = _IDENTIFIER.findall(context)[::-1]
    likeliest = chain(*zip_longest(mentioned, _TERMS, files, identifiers, fillvalue=""))
    words = [*dict.fromkeys(filter(_is_sayable, chain(own, likeliest)))][:_MOST_HINTS]
    known = filter(_is_sayable, chain(mentioned, identifiers, files, own))
    return Hints(words, Respeller(known).respell)


def _is_sayable(name: str) -> bool:
    return 1 < len(name) <= _LONGEST_NAME and name.isprintable()


@lru_cache(4)
def _survey(directory: Path, _period: float) -> tuple[list[str], list[str]]:
    """File names and identifiers, with those of the files that changed last at the front."""
    newest = [path for _, path in sorted(islice(_walk(directory), _MOST_LISTED), reverse=True)]
    scores: Counter[str] = Counter()
    for rank, path in enumerate(newest[:_MOST_READ], 1):
        for name, uses in Counter(_IDENTIFIER.findall(_start_of(path))).items():
            scores[name] += min(uses, 3) * _MOST_READ // rank
    return [path.name for path in newest], [name for name, _ in scores.most_common()]


def _walk(root: Path) -> Iterator[tuple[float, Path]]:
    """Files and their times, level by level, so that a limit costs the deepest."""
    ignored = GitIgnoreSpec.from_lines([])
    with suppress(ValueError):
        ignored = GitIgnoreSpec.from_lines(_start_of(root / ".gitignore").splitlines())
    folders = [""]
    for folder in islice(folders, _MOST_LISTED):
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                name = folder + entry.name + ("/" if is_folder else "")
                if entry.name[0] == "." or entry.name in _NOT_THE_USERS or ignored.match_file(name):
                    continue
                if is_folder:
                    folders.append(name)
                elif entry.is_file(follow_symlinks=False):
                    yield entry.stat().st_mtime, root / name


def _start_of(path: Path) -> str:
    """Empty for anything but a text file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_BYTES_A_FILE)
            return "" if is_binary(start) else as_text(start)
    return ""
