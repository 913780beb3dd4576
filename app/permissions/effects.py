"""What a tool call would do. Tools declare it; policy judges it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from roost.app.permissions.shell import Script


@dataclass(frozen=True)
class Touches:
    path: Path
    """As named, made absolute."""
    target: Path
    """Where its links lead."""

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(Path(os.path.normpath(path)), Path(os.path.realpath(path)))


class Reads(Touches):
    pass


class Writes(Touches):
    pass


@dataclass(frozen=True)
class Runs:
    script: Script
    directory: Path


Effect = Reads | Writes | Runs
