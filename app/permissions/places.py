"""The folders that a session may use."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from roost.app.config.paths import Paths
from roost.app.permissions.effects import Touches


@dataclass(frozen=True)
class Places:
    paths: Paths
    working: Sequence[Path]
    """The project first, and then the added folders."""
    readable: Sequence[Path] = ()
    own: Sequence[Path] = ()
    """Files and folders that it may write in any mode but plan, even if they are protected."""
    plan_file: Path | None = None
    is_confined: bool = False
    """Anywhere else is refused rather than asked about."""

    @property
    def root(self) -> Path:
        return self.working[0]

    def name(self, path: Path) -> str:
        return self.paths.shorten(path, self.root)


def is_inside(effect: Touches, folders: Sequence[Path]) -> bool:
    """Both the name and what it leads to must be inside, so that a link is no way out."""

    starts = tuple(f"{folder}/".replace("//", "/") for folder in folders)

    def holds(path: Path) -> bool:
        return f"{path}/".startswith(starts)

    # The name may reach the folder by a link above it, as through a symlinked home.
    return holds(effect.target) and (
        holds(effect.path)
        or any(Path(os.path.realpath(parent)) in folders for parent in effect.path.parents)
    )
