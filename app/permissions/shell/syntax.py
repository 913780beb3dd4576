"""A parsed script, as a flat list of simple commands."""

from dataclasses import dataclass
from typing import NamedTuple


class Word(NamedTuple):
    text: str
    """As written, quotes included."""
    spelling: str
    """Without quotes and escapes. Variables and substitutions stay as written."""
    is_dynamic: bool = False
    """Only the shell can tell what it becomes."""
    glob: str | None = None
    from_home: bool = False
    """The `~` that starts the spelling is the home folder."""

    @classmethod
    def of(cls, value: str) -> "Word":
        return cls(value, value)

    @property
    def value(self) -> str | None:
        return None if self.is_dynamic or self.glob else self.spelling

    @property
    def may_split(self) -> bool:
        is_quoted = self.text.startswith('"') and self.text.count('"') == 2
        return self.value is None and not (
            is_quoted and self.text.endswith('"') and "@" not in self.text
        )


UNKNOWN = Word("", "", is_dynamic=True)
"""A word that is not in the text at all, such as one that `xargs` reads."""


class Redirect(NamedTuple):
    target: Word
    writes: bool


class Command(NamedTuple):
    """One simple command. It has no words if it only assigns or redirects."""

    words: tuple[Word, ...]
    assignments: tuple[str, ...] = ()
    redirects: tuple[Redirect, ...] = ()
    leads: bool = False
    """Whatever follows runs in the same shell, and only if this succeeds."""

    @property
    def values(self) -> tuple[str | None, ...]:
        return tuple(word.value for word in self.words)

    @property
    def program(self) -> str:
        return (self.words[0].value or "").rpartition("/")[2] if self.words else ""

    @property
    def is_on_path(self) -> bool:
        """`./ls` is not `ls`."""
        return bool(self.words) and self.words[0].value == self.program

    def __str__(self) -> str:
        return " ".join((*self.assignments, *(word.text for word in self.words if word.text)))


@dataclass(frozen=True)
class Script:
    text: str
    commands: tuple[Command, ...] = ()
    """All of them in order, including those in loops and substitutions."""
    is_parsed: bool = False
    """The parser and the shell agree on what it means. If not, `commands` is only a guess."""
    is_plain: bool = False
    """It has no syntax, such as arithmetic or a function, that could run something unlisted."""
    last: Command | None = None
    """The command whose exit code is surely the script's."""
