"""What happens in a session without entering its log, for features that keep watch."""

from dataclasses import dataclass

from roost.app.engine.approving.consent import Approval
from roost.app.engine.state import PendingCall
from roost.app.extensions.hooks.outcome import Outcome
from roost.app.extensions.mcp.server import Server
from roost.app.model.failures import ModelError
from roost.app.model.stream import Reply


class Happening:
    pass


@dataclass(frozen=True)
class Attempt:
    """One try at a request to the model."""

    model: str
    number: int
    is_aside: bool
    began: float
    first_began: float
    """When the first try did."""


@dataclass(frozen=True)
class RequestSent(Happening):
    attempt: Attempt
    body: bytes


@dataclass(frozen=True)
class RequestCharged(Happening):
    """A reply arrived, whole or in part."""

    attempt: Attempt
    reply: Reply


@dataclass(frozen=True)
class RequestFailed(Happening):
    attempt: Attempt
    error: ModelError


@dataclass(frozen=True)
class RequestAbandoned(Happening):
    """Its last try has failed."""

    attempt: Attempt
    error: ModelError


@dataclass(frozen=True)
class UserAsked(Happening):
    call: PendingCall


@dataclass(frozen=True)
class CallDecided(Happening):
    call: PendingCall
    approval: Approval


@dataclass(frozen=True, eq=False)
class HooksStarted(Happening):
    event: str
    tool: str
    """The one that the event is about, if any."""
    labels: list[str]


@dataclass(frozen=True)
class HooksEnded(Happening):
    start: HooksStarted
    outcome: Outcome | None
    """None if they were cancelled."""


@dataclass(frozen=True)
class ServerChanged(Happening):
    server: Server


@dataclass(frozen=True)
class CompactionStarted(Happening):
    trigger: str


@dataclass(frozen=True)
class BugCaught(Happening):
    error: BaseException
