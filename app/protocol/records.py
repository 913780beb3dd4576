"""The facts in a session's log. The model's context and the screen are both folds of them."""

from typing import Any, ClassVar, Literal

from msgspec import Struct

from roost.app.config.files import Stamp
from roost.app.config.launch import Effort, Mode
from roost.app.protocol.dialogs import Answer, Dialog, Diff
from roost.app.protocol.permission_update import PermissionUpdate
from roost.app.protocol.usage import Spend

LOG_VERSION = 1
Block = dict[str, Any]
"""A content block of the Messages API."""
Level = Literal["info", "warning", "error"]
CallOutcome = Literal["done", "failed", "denied", "unjudged", "interrupted", "unknown"]
TurnOutcome = Literal["done", "failed", "declined", "interrupted", "max_turns", "max_budget"]
DISPATCHER = "UseTool"
_FAILURE_OF_STATUS = {
    400: "invalid_request",
    401: "authentication_failed",
    402: "billing_error",
    403: "authentication_failed",
    404: "model_not_found",
    429: "rate_limit",
    529: "overloaded",
}


def call_in(block: Block) -> tuple[str, dict[str, Any]]:
    """The tool that a `tool_use` block calls, directly or through the dispatcher, and its input."""
    given = block["input"]
    if block["name"] == DISPATCHER and isinstance(given.get("input"), dict):
        return str(given.get("name")), given["input"]
    return block["name"], given


def kind_of_failure(http_status: int | None) -> str:
    """The name that hooks and SDKs know it by."""
    status = http_status or 0
    return _FAILURE_OF_STATUS.get(status, "server_error" if status >= 500 else "unknown")


class Event(Struct, omit_defaults=True):
    """Something that happened in a session."""


class Record(Event, kw_only=True):
    """An event that is logged. `parent` is the record it follows, so a log can branch."""

    id: int = 0
    parent: int = 0
    time: float = 0
    undone_by_rewind: ClassVar[bool] = False


class Exchange(Record):
    """Part of the conversation, rather than a fact about the session such as its name or model."""

    undone_by_rewind = True


class SessionStarted(Record, tag="session.started"):
    version: int
    session: str
    directory: str
    interactive: bool


class SessionReopened(Record, tag="session.reopened"):
    """A user resumed the session, which ends what they had granted for the last sitting."""

    interactive: bool


class TurnResumed(Exchange, tag="turn.resumed"):
    """A new worker took over in mid-turn."""


class Configured(Record, tag="session.configured"):
    model: str
    mode: Mode
    effort: Effort | None = None


class PrefixFixed(Exchange, tag="context.prefix"):
    """What every request starts with until compaction. Thinking signatures cover all of it."""

    system: list[str]
    tools: list[dict[str, Any]]
    briefing: list[str]
    memory_files: list[str]


class Envelope(Struct, frozen=True, omit_defaults=True):
    """What a program sends along with a prompt's text."""

    uuid: str = ""
    is_verbatim: bool = False
    """No `/` command or `@` mention in it is acted on."""
    content: list[Block] = []
    """What the model gets in place of the text, if there is more to the prompt than that."""


class Queued(Exchange, tag="prompt.queued"):
    """Text that arrived in mid-turn and joins the conversation before the next request."""

    text: str
    kind: Literal["prompt", "comment", "reminder", "wake"] = "prompt"
    """A prompt starts a turn of its own if this one ends first. A wake is a reminder that does."""
    envelope: Envelope | None = None


class Prompted(Exchange, tag="prompt.sent"):
    text: str
    queued: int = 0
    envelope: Envelope | None = None

    @property
    def is_verbatim(self) -> bool:
        return bool(self.envelope and self.envelope.is_verbatim)


class Reminded(Exchange, tag="context.reminder"):
    """Roost told the model something."""

    text: str
    queued: int = 0
    memory_files: list[str] = []


class ThinkingDropped(Exchange, tag="context.thinking_dropped"):
    """The signatures so far no longer match the history, so that thinking is never sent again."""


class MediaDropped(Exchange, tag="context.media_dropped"):
    """The server refused the images or documents so far, so they are never sent again."""


class Compacted(Exchange, tag="context.compacted"):
    summary: str
    before: int = 0
    """The prompt from which the conversation is kept, after the summary."""
    since: int = 0
    """The prompt up to which it is kept, before the summary."""


class Replied(Exchange, tag="model.replied"):
    model: str
    content: list[Block]
    stop_reason: str
    spend: Spend
    seconds: float
    subjects: dict[str, str] = {}
    """For each tool call, the file or command that it is about."""

    @property
    def texts(self) -> list[str]:
        return [block["text"] for block in self.content if block["type"] == "text"]

    @property
    def tool_uses(self) -> list[Block]:
        return [block for block in self.content if block["type"] == "tool_use"]


class Spent(Record, tag="model.spent"):
    """Tokens that bought no part of the conversation: a side request or a discarded reply."""

    model: str
    spend: Spend


class Asked(Exchange, tag="question.asked"):
    dialog: Dialog
    call: str | None = None


class Answered(Exchange, tag="question.answered"):
    question: int
    answer: Answer


class Grant(Struct, frozen=True, omit_defaults=True):
    rules: tuple[str, ...] = ()
    read_in: str | None = None
    edit_in: str | None = None
    update: PermissionUpdate | None = None


class Granted(Record, tag="permission.granted"):
    grant: Grant


class CallStarted(Exchange, tag="call.started"):
    """Written after approval and before any effect: a call with this record never runs twice."""

    call: str


class Seen(Struct, frozen=True, omit_defaults=True):
    """How much the model knows of a file, and of which version."""

    path: str
    stamp: Stamp
    whole: bool = False
    """Every line, so the file may be overwritten."""
    editable: bool = True
    lines_from_top: int = 0
    view: tuple[int, int] | None = None
    """The offset and limit of the last Read."""


class CallEnded(Exchange, tag="call.ended"):
    call: str
    outcome: CallOutcome
    text: str
    """What the model is told."""
    summary: str = ""
    attachments: list[Block] = []
    diff: Diff | None = None
    seen: Seen | None = None
    directory: str | None = None
    """The shell's new working directory."""


class Noticed(Exchange, tag="notice"):
    level: Level
    text: str


class TurnEnded(Exchange, tag="turn.ended"):
    outcome: TurnOutcome
    message: str = ""
    http_status: int | None = None
