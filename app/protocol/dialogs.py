"""Dialogs are data, so that any front end can ask them and a late client can answer."""

from collections.abc import Iterator

from msgspec import Struct

from roost.app.protocol.text import revealed


class Prose(Struct, frozen=True, tag="prose"):
    text: str
    is_markdown: bool = False
    is_picture: bool = False
    """It shows only what the rest of the body says, so it is not read out."""
    is_to_approve: bool = False
    """Markdown that would lose a word or a sign by being rendered is shown as it was written."""


def markdown_to_approve(text: str) -> Prose:
    return Prose(revealed(text.expandtabs(4)), is_markdown=True, is_to_approve=True)


class Code(Struct, frozen=True, tag="code"):
    text: str
    language: str = ""


class Hunk(Struct, frozen=True):
    old_start: int
    new_start: int
    lines: tuple[str, ...]
    """Each starts with a space, `+` or `-`."""

    def numbered(self) -> Iterator[tuple[int, str]]:
        """A removed line has its old number, and any other its new one."""
        old, new = self.old_start, self.new_start
        for line in self.lines:
            yield old if line[0] == "-" else new, line
            old, new = old + (line[0] != "+"), new + (line[0] != "-")


class Diff(Struct, frozen=True, tag="diff", omit_defaults=True):
    path: str
    hunks: tuple[Hunk, ...]
    more_added: int = 0
    more_removed: int = 0
    """Lines beyond the hunks, which end early if the change is huge."""

    def count(self, sign: str) -> int:
        more = self.more_added if sign == "+" else self.more_removed
        return more + [line[0] for hunk in self.hunks for line in hunk.lines].count(sign)


class Table(Struct, frozen=True, tag="table"):
    """Terms and what they mean."""

    title: str
    rows: tuple[tuple[str, str], ...]


Body = Prose | Code | Diff | Table


class Field(Struct, frozen=True, omit_defaults=True):
    name: str
    label: str
    value: str = ""
    secret: bool = False


class Choice(Struct, frozen=True, omit_defaults=True):
    id: str
    label: str
    action: str | None = None
    """A keymap action that picks this choice directly."""
    takes_comment: bool = False
    fields: tuple[Field, ...] = ()
    ticked: bool | None = None
    """Unless None, this is a box to tick, and some other choice gives the answer."""


YES, NO = Choice("yes", "Yes", "confirm:yes"), Choice("no", "No", "confirm:no")


class Dialog(Struct, frozen=True, omit_defaults=True):
    title: str
    body: tuple[Body, ...]
    choices: tuple[Choice, ...]
    dismissal: str
    """The choice that Esc stands for. It need not be listed."""
    reason: str = ""
    problem: str = ""
    """What was wrong with the last answer."""
    selected: int = 0
    explainable: bool = False
    file: str = ""
    """The file that the body shows, if the user may edit it before answering."""
    link: str = ""
    """An address in the body, which a key copies."""
    starts_at_end: bool = False
    """For output, whose verdict comes last."""


class Answer(Struct, frozen=True, omit_defaults=True):
    choice: str
    comment: str = ""
    values: dict[str, str] = {}
    ticked: tuple[str, ...] = ()
