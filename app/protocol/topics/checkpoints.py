"""What a session changed on disk after each prompt, and going back to before one."""

from typing import Literal

from msgspec import Struct

from roost.app.protocol.records import Record
from roost.app.protocol.requests import Request
from roost.app.protocol.topics.worktrees import Worktree
from roost.app.protocol.usage import Spend


class FileKept(Record, tag="checkpoint.file"):
    """A file as it was just before Roost changed it, or just after."""

    path: str
    content: str | None
    """The name of the saved copy. None if there was no file."""
    is_after: bool = False
    mode: int = 0o666
    """Its permission bits, in case it has to be made again."""


class TreeKept(Record, tag="checkpoint.tree"):
    """The working tree before a prompt's first call that could write, or after its last."""

    checkout: str
    commit: str
    is_after: bool = False
    worktree: Worktree | None = None
    """Set if the checkout is the session's own, so that every change in it is the session's."""
    too_large: tuple[str, ...] = ()


class Rewound(Record, tag="session.rewound"):
    """The conversation goes on from just before `prompt`, which has the same parent as this."""

    prompt: int
    spend: dict[str, Spend]
    """By model, including what the abandoned replies cost."""


class Checkpoint(Struct, frozen=True):
    prompt: int
    """The id of the prompt's record."""
    excerpt: str
    time: float
    is_in_context: bool
    """False once a summary has taken its place."""


class Checkpoints(Struct, frozen=True):
    prompts: list[Checkpoint]
    """Oldest first."""
    cleared: str
    """The log of the conversation from before `/clear`, if there is one."""
    was_rewound: bool = False


class Undo(Struct, frozen=True):
    """What restoring a checkpoint would do to one file."""

    path: str
    action: Literal["restore", "delete", "recreate"]
    doubt: str = ""
    """Why it is left alone unless the user says otherwise."""


class UndoPlan(Struct, frozen=True):
    files: tuple[Undo, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()
    """Files that cannot be restored, each with the reason."""


class Undone(Struct, frozen=True):
    restored: tuple[str, ...]
    skipped: tuple[tuple[str, str], ...]
    backup: str
    """A folder with what the restored files held. Empty if none of them existed."""


class ListCheckpoints(Request[Checkpoints], tag="checkpoint.list"):
    session: str


class PlanUndo(Request[UndoPlan], tag="checkpoint.plan"):
    session: str
    prompt: int


class RestoreFiles(Request[Undone], tag="checkpoint.restore"):
    """Put these files back as they were before `prompt`, unless a new doubt has arisen."""

    session: str
    prompt: int
    files: tuple[Undo, ...]


class Rewind(Request[str], tag="checkpoint.rewind"):
    """Take the conversation back to before `prompt`, and give that prompt's text."""

    session: str
    prompt: int


class SummariseAround(Request[str], tag="checkpoint.summarise"):
    """Summarise all that came before `prompt`, or it and all since. Gives the prompt's text."""

    session: str
    prompt: int
    side: Literal["before", "since"]
    focus: str = ""
