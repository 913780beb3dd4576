"""Rules and modes, auto mode's blocks, plans, and the model's questions."""

from typing import Any

from msgspec import Struct

from roost.app.config.launch import Mode
from roost.app.protocol.permission_update import Destination, PermissionUpdate
from roost.app.protocol.records import Exchange, Record
from roost.app.protocol.requests import Request


class ClassifierChosen(Record, tag="auto.classifier"):
    """What auto mode keeps to from its first verdict on."""

    model: str
    remotes: list[str]


class CallBlocked(Record, tag="auto.blocked"):
    call: str
    tool: str
    description: str
    """The model's words or the tool's, so no evidence of what the call does."""
    input: dict[str, Any]
    reason: str
    is_whole: bool = True
    """If not, `input` is only part of what would run, and nobody can approve it."""

    @property
    def why(self) -> str:
        return f"Auto mode: {self.reason}" if self.reason else "No reason provided"


class AutoModeResumed(Record, tag="auto.resumed"):
    """The user approved a call that too many blocks had put to them."""


class BlocksApproved(Record, tag="auto.approved"):
    calls: tuple[str, ...]


class RetriesOffered(Record, tag="auto.retries_offered"):
    """The model has been told of these approvals."""

    calls: tuple[str, ...]


class PlanningExplained(Exchange, tag="plan.explained"):
    is_on: bool


class OptionsChosen(Exchange, tag="interview.answered"):
    answers: dict[str, str]


class Listed(Struct, frozen=True):
    """A rule or a folder."""

    text: str
    source: str
    destination: Destination | None
    """Where it can be removed from; None if Roost does not edit its source."""


class PermissionsView(Struct, frozen=True):
    lists: dict[str, list[Listed]]
    """By their keys in the `permissions` setting."""
    blocked: list[CallBlocked]
    is_working: bool


class ShowPermissions(Request[PermissionsView], tag="permissions.show"):
    session: str


class UpdatePermissions(Request[None], tag="permissions.update"):
    session: str
    update: PermissionUpdate


class CycleMode(Request[Mode], tag="permissions.cycle_mode"):
    session: str
    in_browser: bool = False


class ApproveBlocked(Request[None], tag="permissions.approve_blocked"):
    session: str
    calls: tuple[str, ...]
    retry_now: bool
    """Otherwise the model hears of it with the next message that finds it idle."""


class ShowPlan(Request[str], tag="permissions.show_plan"):
    session: str


class Reconsider(Request[None], tag="permissions.reconsider"):
    """The file that the open question is about has been edited."""

    session: str
