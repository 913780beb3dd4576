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
    wants_out: bool = False
    """It asks to run outside the sandbox."""


@dataclass(frozen=True)
class Fetches:
    url: str


class Connects(Fetches):
    """A confined command could send anything, so no site is trusted beforehand."""


@dataclass(frozen=True)
class Named:
    name: str = ""
    """What a rule's specifier is compared with, as in `Skill(name)`."""


class Uses(Named):
    """Needs approval, like an MCP tool or a skill."""


class Harmless(Named):
    """Needs none, though a deny or ask rule still applies."""


class Delegates(Harmless):
    """Hands work to another agent, which auto mode reviews."""


class NeedsPerson(Named):
    """No rule or mode can approve it."""


Effect = Reads | Writes | Runs | Fetches | Uses | Harmless | NeedsPerson
