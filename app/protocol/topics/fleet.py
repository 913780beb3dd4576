"""The roster: one row for each session or shell job, and what a client can do to a row.

`row` in a request is a row's id or its session's id. A `launch` is the client's own: it supplies
the environment if the row has to be woken and the worker no longer holds the one it started with.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.launch import Launch, Mode
from roost.app.protocol.events import Question
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Request, Target
from roost.app.protocol.sleep import Sleep
from roost.app.protocol.topics.review import Check, Comment, Look

RowState = Literal["working", "blocked", "idle", "done", "failed", "stopped"]
Colour = Literal["red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink"]
PullState = Literal["pending", "failing", "ready", "merged", "draft", "closed"]
Review = Literal["approved", "pending", "changes_requested", "draft"]


class PullRequest(Struct, frozen=True):
    url: str
    label: str
    """`#12`, or `!12` on GitLab."""
    state: PullState = "pending"
    review: Review = "pending"

    @property
    def is_open(self) -> bool:
        return self.state not in ("merged", "closed")


class Conflict(Struct, frozen=True):
    other: str
    """A row's id, or the name of the base branch."""
    label: str
    files: tuple[str, ...]
    is_with_base: bool = False


class Row(Struct, frozen=True, omit_defaults=True):
    id: str
    """The first eight digits of `session`."""
    session: str
    directory: str
    """Where it was started."""
    created: float
    state: RowState = "idle"
    repository: str = ""
    """The main checkout around `directory`, if there is one."""
    log: str = ""
    """To attach, resume this with `reconnect`. A shell job has none."""
    command: str = ""
    """What a shell job runs."""
    is_background: bool = False
    """False until a session that began in a terminal is first detached."""
    is_loaded: bool = False
    client_pid: int | None = None
    """A process that has it open."""
    name: str = ""
    is_name_generated: bool = False
    prompt: str = ""
    """The start of the first one."""
    summary: str = ""
    """One line: the activity, the question or the result."""
    detail: str = ""
    """The last reply, the error, or a shell job's latest output."""
    question: Question | None = None
    waiting_for: str = ""
    blocked_since: float | None = None
    ended: float | None = None
    """When the last turn or the job ended, unless another has begun."""
    is_pinned: bool = False
    order: float = 0
    """Within a group, lower comes first. New rows go on top."""
    colour: Colour | None = None
    agent: str = ""
    model: str = ""
    mode: Mode | None = None
    worktree: str = ""
    branch: str = ""
    pulls: tuple[PullRequest, ...] = ()
    cost: float | None = 0.0
    context_tokens: int = 0
    context_window: int = 0
    saved_replies: tuple[str, ...] = ()
    """Replies that could not be delivered. They are sent when the session next loads."""
    replies_delivered: int = 0
    """How many of them have been, which numbers each so that a crash cannot send it twice."""
    conflicts: tuple[Conflict, ...] = ()
    files_to_land: int = 0
    """How many landing would change, when the radar last looked."""
    landing: Literal["", "queued", "landed", "refused"] = ""
    """How the latest attempt to land its work stands, until its next turn."""
    not_landed: str = ""
    """Why it was refused, if `landing` says that it was."""
    check: Check | None = None
    is_checking: bool = False
    seen: Look | None = None
    """Its files when the user last reviewed them."""
    comments: tuple[Comment, ...] = ()
    """On its changes, and not yet sent."""
    contest: str = ""
    """Attempts at one task share this."""
    not_deleted: str = ""
    """Why the last delete was refused."""
    sleep: Sleep | None = None
    """Its schedules, which run only while it is loaded."""
    host: str = ""
    """The client's name for the other machine that it is on. Its paths mean nothing here."""
    is_offline: bool = False
    """The link to that machine is down, so this is how it was last seen."""

    @property
    def label(self) -> str:
        return self.name or " ".join((self.prompt or self.command).split())[:40] or "new session"

    @property
    def will_repeat(self) -> bool:
        return bool(self.sleep and self.sleep.is_recurring)

    @property
    def is_sleeping(self) -> bool:
        return bool(self.sleep) and not self.is_active

    @property
    def is_active(self) -> bool:
        return self.state in ("working", "blocked")

    def placed(self, launch: Launch) -> Launch:
        """`launch`, moved to where this row was started."""
        if self.host:
            return replace(launch, host=self.host, host_directory=self.directory)
        return replace(launch, directory=self.directory, host="", host_directory="")


class RosterChanged(Event, tag="roster.changed"):
    """Pushed to watchers, with no session."""

    rows: tuple[Row, ...] = ()
    """New or changed."""
    removed: tuple[str, ...] = ()
    is_whole: bool = False
    """`rows` replaces all that the client knew."""


class WatchRoster(Request[None], tag="roster.watch"):
    """Get the whole roster as a `RosterChanged`, then every change."""

    launch: Launch | None = None
    """For `gh` and `glab`, where a row's own environment is lost."""


class ListRows(Request[list[Row]], tag="roster.list"):
    pass


class FindRow(Request[Row], tag="roster.find"):
    """By id, name, or any part of one that only one row has."""

    query: str


class Dispatch(Request[Row], tag="row.dispatch"):
    """Start a background session in the launch's directory, with its flags."""

    launch: Launch
    prompt: str
    name: str = ""
    target: Target = Target()


class Exec(Request[Row], tag="row.exec"):
    """Run a command on a pty, with no model."""

    launch: Launch
    command: str
    name: str = ""


class Forked(Struct, frozen=True):
    row: Row
    place: str
    """Where it works, if that is not what the user would assume."""


class Fork(Request[Forked], tag="row.fork"):
    """Copy a loaded session to a new row, which starts on the prompt or waits for one."""

    session: str
    prompt: str = ""


class Detach(Request[None], tag="row.detach"):
    """Let go of a session but go on watching it. It is a background one from now on."""

    row: str


class Preview(Request[None], tag="row.preview"):
    """Like `Attach`, but it loads and holds nothing. `Close` ends it.

    A session that is not loaded is read from disk, and `Attached` comes again if it wakes.
    """

    row: str


class Revive(Request[Row], tag="row.revive"):
    """Give a stored conversation a background row, without starting a turn."""

    launch: Launch
    resume: str


class Reply(Request[Literal["sent", "saved"]], tag="row.reply"):
    """Send a prompt to a row, loaded or not. Its `question` is answered with `Respond`."""

    row: str
    text: str
    launch: Launch


class StopRow(Request[None], tag="row.stop"):
    row: str


class Respawn(Request[None], tag="row.respawn"):
    """Unload it and load it again. A turn in progress carries on; a shell job runs afresh."""

    row: str
    launch: Launch


class Deletion(Struct, frozen=True, omit_defaults=True):
    is_deleted: bool
    message: str = ""
    """Why it was kept and how to delete it anyway, or what was saved or left behind."""
    left_something: bool = False


class DeleteRow(Request[Deletion], tag="row.delete"):
    row: str
    launch: Launch
    from_shell: bool = False
    """`roost rm` keeps a worktree with uncommitted changes, where the list saves and removes it."""
    discard_unpushed: str | None = None
    force_remove_worktree: str | None = None


class ListDeleted(Request[list[Row]], tag="roster.deleted"):
    """Newest first."""


class Restoration(Struct, frozen=True):
    row: Row
    messages: list[str]


class RestoreRow(Request[Restoration], tag="row.restore"):
    """Bring back a deleted row with its worktree; by default, the latest."""

    launch: Launch
    row: str = ""


class Rename(Request[str], tag="row.rename"):
    """Gives the name that it got, which differs if another live session has this one."""

    row: str
    name: str = ""
    """Empty to have one generated."""


class Pin(Request[None], tag="row.pin"):
    row: str
    is_pinned: bool


class Recolour(Request[None], tag="row.colour"):
    row: str
    colour: Colour | None


class SwapRows(Request[None], tag="row.swap"):
    """Exchange two rows' places in the order."""

    row: str
    other: str


class RecentOutput(Request[str], tag="row.output"):
    """The end of the conversation or of a job's output, as plain text. It wakes nothing."""

    row: str
