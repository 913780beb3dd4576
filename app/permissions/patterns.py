"""The three kinds of specifier: wildcard text, host names and paths."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from roost.app.permissions.folding import folded

_SPECIAL = re.compile(r"\\.|\[[^\]]*\]|[*?\[/]")


def matches_wildcard(pattern: str, text: str) -> bool:
    """`*` is any text and nothing else is special. This never backtracks."""
    first, *middle = pattern.split("*")
    if not middle:
        return pattern == text
    if not text.startswith(first):
        return False
    last, position = middle.pop(), len(first)
    for part in middle:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text.endswith(last, position)


def matches_words(pattern: str, text: str) -> bool:
    """A final ` *` or `:*` also matches the end of the text."""
    if pattern.endswith((" *", ":*")):
        return matches_wildcard(pattern[:-2], text) or matches_wildcard(f"{pattern[:-2]} *", text)
    return matches_wildcard(pattern, text)


def matches_host(pattern: str, host: str) -> bool:
    wanted, labels = (name.lower().removesuffix(".").split(".") for name in (pattern, host))
    if wanted[0] == "*" and len(labels) >= len(wanted):
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(fnmatchcase, labels, wanted))


class PathPattern(NamedTuple):
    """A gitignore pattern under a folder."""

    folder: str
    """With a final slash."""
    pattern: str
    clue: str
    """Text that every match holds, which spares compiling most patterns."""
    is_folded: bool

    def covers(self, path: str, folded_path: str) -> bool:
        seen = folded_path if self.is_folded else path
        return self.clue in seen and self.matches(seen)

    def matches(self, path: str) -> bool:
        """A folder's `path` ends in a slash."""
        if not f"{path}/".startswith(self.folder):
            return False
        return not self.pattern or bool(_compile(self.pattern).search(path[len(self.folder) :]))


def path_patterns(
    specifier: str, *, root: Path, anchor: Path, home: Path, restricts: bool
) -> Iterator[PathPattern]:
    """A rule that `restricts` is read as widely as it could have been meant."""
    bases = {"//": Path("/"), "~/": home, "/": anchor}
    if prefix := next(filter(specifier.startswith, bases), None):
        base, pattern = bases[prefix], specifier.removeprefix(prefix)
    else:
        base, pattern = root, specifier.removeprefix("./")
        name = (pattern.removesuffix("/**") if restricts else pattern).removesuffix("/")
        if "/" not in name and name not in (".", "..") and (restricts or pattern == specifier):
            yield from _anchored(base, f"**/{pattern}", restricts)
    yield from _anchored(base, pattern, restricts)


def _anchored(base: Path, pattern: str, restricts: bool) -> Iterator[PathPattern]:
    parts = pattern.split("/")
    literal = list(takewhile(lambda part: not _SPECIAL.search(part), parts))
    rest = "/".join(parts[len(literal) :])
    rest = "" if rest in ("", "**") else f"/{rest}"
    folder = os.path.normpath(base.joinpath(*literal))
    # A denied folder is denied by its real name too.
    for name in {folder, os.path.realpath(folder)} if restricts else (folder,):
        # Folded, a class such as `[!a-z]` would miss the capitals that it was written for.
        for is_folded in {restricts, restricts and "[" not in rest}:
            start, end = f"{name.rstrip('/')}/", rest
            if is_folded:
                start, end = folded(start), folded(end)
            clue = max(_SPECIAL.split(end.strip()), key=len) or start[:-1]
            yield PathPattern(start, end, clue, is_folded)


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> re.Pattern[str]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        regex = GitIgnoreBasicPattern.pattern_to_regex(pattern)[0]
        return re.compile(regex or re.escape(pattern[1:]), re.DOTALL)
    except (ValueError, re.error):
        return re.compile(re.escape(pattern[1:]))
