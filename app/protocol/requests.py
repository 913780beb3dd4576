"""What a client can ask of the worker. The type argument is the result's type."""

from typing import Any, Generic, TypeVar, get_args

from msgspec import Struct

from roost.app.config.launch import Effort, Launch, Mode
from roost.app.protocol.dialogs import Answer
from roost.app.protocol.events import Page
from roost.app.protocol.usage import Usage

T = TypeVar("T")


class Request(Struct, Generic[T], omit_defaults=True):
    @classmethod
    def result_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class Target(Struct, frozen=True, omit_defaults=True):
    """Which session to open. By default, a new one."""

    new_id: str | None = None
    latest: bool = False
    resume: str | None = None
    """A session's id or name, or the path of a log. Empty to pick one from a list."""
    pull: str | None = None
    """Pick among the sessions of this pull request, or with an empty one, of any."""
    fork: bool = False
    """Open a copy of it, as `new_id` if that is given."""
    reconnect: bool = False
    """This client had the session open, so its flags are already in force."""


class ModelTotal(Struct, frozen=True):
    usage: Usage
    cost: float | None
    context_window: int
    max_output: int


class Open(Request[str], tag="open"):
    """Load a session, keep it loaded for this client, and give its id."""

    launch: Launch
    target: Target


class Expect(Request[None], tag="expect"):
    """Say what is about to be opened, so that its log can be read meanwhile. It changes nothing."""

    launch: Launch
    target: Target


class Attach(Request[None], tag="attach"):
    session: str


class LoadOlder(Request[Page], tag="older"):
    session: str
    older: int


class Submit(Request[None], tag="submit"):
    """Send a prompt. It is on disk when the result arrives."""

    session: str
    text: str


class Interrupt(Request[None], tag="interrupt"):
    session: str


class Respond(Request[None], tag="respond"):
    session: str
    question: int
    answer: Answer


class Explain(Request[str], tag="explain"):
    """Have a model describe the command that is waiting for approval."""

    session: str


class Configure(Request[None], tag="configure"):
    session: str
    model: str | None = None
    effort: Effort | None = None
    mode: Mode | None = None


class Totals(Request[dict[str, ModelTotal]], tag="totals"):
    session: str


class Close(Request[None], tag="close"):
    """Let go of a session. With no client left, it goes on in the background, or ends if `-p`."""

    session: str
    end: bool = False
    """End its turn and commands and drop its row, unless it is in the background already."""


class Supervise(Request[None], tag="supervise"):
    """Become the worker's supervisor, and hand it the sessions of the worker before it."""

    pid: int
    sessions: dict[str, Launch]
    """By the path of the log."""
    one_at_a_time: bool = False
    culprit: str | None = None


class DismissSupervisor(Request[None], tag="supervise.dismiss"):
    """The worker carries on alone, until a client or another supervisor comes."""


class Ping(Request[None], tag="ping"):
    pass
