"""The directories that `@name` can send a new session to."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from roost.app.config.project import branch_of, checkouts_of
from roost.app.config.trust import trust_root


class Place(NamedTuple):
    path: str
    detail: str
    host: str = ""
    """With one, an empty path stands for its usual folder."""


def places_around(directory: Path, with_rows: Iterable[str]) -> dict[str, Place]:
    """By name. It reads the disk, so call it from a thread."""
    found = [
        *(Place(path, "has sessions") for path in with_rows if Path(path).is_dir()),
        *_worktrees(trust_root(directory)),
        *(Place(str(git.parent), "repository") for git in sorted(directory.glob("*/.git"))),
    ]
    named = {Path(place.path).name: place for place in found}
    return {name: place for name, place in named.items() if name.split() == [name]}


def _worktrees(repository: Path) -> Iterator[Place]:
    for path in checkouts_of(repository)[1:]:
        if path.is_relative_to(repository) and path.is_dir():
            yield Place(str(path), f"worktree on {branch_of(path) or 'no branch'}")
