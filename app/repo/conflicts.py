"""Which snapshots would conflict with their base, or with each other, if they were merged."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from roost.app.config.errors import RoostError
from roost.app.repo import snapshots
from roost.app.repo.checkout import Checkout
from roost.app.repo.git import GitError
from roost.app.repo.snapshots import Snapshot

_CONFLICTED, _BAD_USAGE = 1, 129


class GitTooOld(RoostError):
    def __init__(self) -> None:
        super().__init__("The conflict radar is off: it needs git 2.38 or later.")


@dataclass
class Projection:
    """A snapshot merged into its base.

    Sessions start from different commits. Comparing their projections, rather than their
    snapshots, keeps what the base did meanwhile from looking like the work of either.
    """

    base: str
    tree: str
    edits: dict[str, str]
    """For each path that differs from the base, the modes and contents before and after."""
    conflicts: tuple[str, ...]
    commit: str | None = None

    @cached_property
    def paths(self) -> set[str]:
        """With their folders, since one session's file may be another's folder."""
        folders = (str(folder) for path in self.edits for folder in PurePosixPath(path).parents)
        return {*self.edits, *folders}


class Comparer:
    """Remembers the answers of one round, so that the next merges only what has changed."""

    def __init__(self, checkout: Checkout, earlier: "Comparer | None") -> None:
        self._checkout = checkout
        self._projections: dict[object, Projection] = {}
        self._pairs: dict[object, tuple[str, ...]] = {}
        self._old_projections = earlier._projections if earlier else {}
        self._old_pairs = earlier._pairs if earlier else {}

    async def project(self, snapshot: Snapshot, base: str) -> Projection:
        key = snapshot.tree, snapshot.head, base
        if not (projection := self._old_projections.get(key)):
            tree, conflicts = await self._merge(base, snapshot.commit)
            fields = await self._checkout.fields(
                "diff-tree", "-r", "-z", "--no-renames", base, tree
            )
            edits = dict(zip(fields[1::2], fields[::2], strict=True))
            projection = Projection(base, tree, edits, conflicts)
        self._projections[key] = projection
        return projection

    async def between(self, one: Projection, other: Projection) -> tuple[str, ...]:
        shared = (one.edits.keys() & other.paths) | (other.edits.keys() & one.paths)
        if not shared:
            return ()
        # Only the shared files decide, unless one of them has gone and so may have been renamed.
        if any(p.edits.get(path, "D").endswith("D") for p in (one, other) for path in shared):
            shared = {*one.edits, *other.edits}
        key = frozenset((path, one.edits.get(path), other.edits.get(path)) for path in shared)
        if (files := self._old_pairs.get(key)) is None:
            _, files = await self._merge(await self._commit_of(one), await self._commit_of(other))
        self._pairs[key] = files
        return files

    async def _commit_of(self, projection: Projection) -> str:
        projection.commit = projection.commit or await snapshots.commit_tree(
            self._checkout, projection.tree, [projection.base], "Projection by Roost"
        )
        return projection.commit

    async def _merge(self, one: str, other: str) -> tuple[str, tuple[str, ...]]:
        command = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", one, other)
        try:
            output = await self._checkout.raw(*command)
        except GitError as error:
            if error.status == _BAD_USAGE:
                raise GitTooOld from None
            if error.status != _CONFLICTED or not error.output:
                raise
            output = error.output
        tree, *files = filter(None, output.decode(errors="replace").split("\0"))
        # Where a file meets a folder, git names the file after the commit that it came from.
        names = (name.removesuffix(f"~{one}").removesuffix(f"~{other}") for name in files)
        return tree, tuple(dict.fromkeys(names))
