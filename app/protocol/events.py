"""Events that are never logged, and the decoder for all events."""

from functools import cache
from typing import Literal

import msgspec
from msgspec import Raw, Struct

from roost.app.config.launch import Effort, Launch, Mode
from roost.app.protocol.checklist import StepStatus
from roost.app.protocol.dialogs import Dialog
from roost.app.protocol.records import Event, Level
from roost.app.protocol.sleep import Sleep
from roost.app.protocol.topics import decoder_for

StreamKind = Literal["text", "thinking"]


class Question(Struct, frozen=True):
    id: int
    dialog: Dialog
    call: str | None


class Status(Event, tag="status"):
    """All that a screen shows of a session apart from its transcript."""

    log: str
    directory: str
    model: str
    effort: Effort | None
    mode: Mode
    context_tokens: int
    context_window: int
    cost: float | None
    working_since: float | None = None
    activity: str = ""
    delay: str = ""
    """Why nothing is arriving from the model."""
    question: Question | None = None
    queue: tuple[str, ...] = ()
    caution: str = ""
    """A warning that stays in sight."""
    tasks_running: int = 0
    can_background: bool = False
    """The turn is waiting for a command or an agent that could go on in the background."""
    checklist: tuple[tuple[StepStatus, str], ...] = ()
    name: str = ""
    generated_name: str = ""
    pushes: int = 0
    """How many commands have run that may have changed the branch's pull request."""
    sleep: Sleep | None = None


class Streamed(Event, tag="stream.delta"):
    """More of the reply in flight. `Replied` or `StreamDiscarded` takes its place."""

    block: int
    kind: StreamKind
    text: str


class StreamDiscarded(Event, tag="stream.discarded"):
    pass


class OutputShown(Event, tag="call.output"):
    """The latest output of a running call."""

    call: str
    tail: str


class Advised(Event, tag="advice"):
    """A notice about the present, such as a retry or a bad setting, that is not history."""

    level: Level
    text: str


class Page(Struct):
    records: list[Raw]
    older: int
    """How many records come before these."""


class Attached(Event, tag="attached"):
    """The first event that a client gets. Events in progress and a `Status` follow."""

    page: Page


class Stopped(Event, tag="stopped"):
    """The session was unloaded on purpose, so clients should not bring it back unasked."""

    message: str = "The background service was stopped. Sending a prompt starts it again."
    will_return: bool = False
    """It is being restarted, so clients should open it again after all."""


class Hosted(Event, tag="supervisor.hosted"):
    """Tells the supervisor what a new worker would need; None once it is not needed."""

    launch: Launch | None


class Suspected(Event, tag="supervisor.suspected"):
    """This session is resuming by itself, so a crash now is its doing. No session: none is."""


class Retiring(Event, tag="supervisor.retiring"):
    """The worker is exiting on purpose. `successor` is the Python of a newer build."""

    successor: str | None = None


@cache
def event_decoder() -> msgspec.json.Decoder[Event]:
    # Made on first use, because topics import this module.
    return decoder_for(Event)


def decode_event(data: Raw | bytes) -> Event | None:
    """None for a kind of event that only a later version knows."""
    try:
        return event_decoder().decode(data)
    except msgspec.ValidationError as error:
        if str(error).endswith("`$.type`"):
            return None
        raise
