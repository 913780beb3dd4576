"""The points at which a feature joins in a session. Each does nothing unless overridden."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar

from roost.app.engine.approving.consent import Approval
from roost.app.engine.happenings import Happening
from roost.app.engine.state import PendingCall
from roost.app.permissions.policy import Policy, Verdict
from roost.app.protocol.events import Status
from roost.app.protocol.records import Record, TurnEnded
from roost.app.tools.base import Tool
from roost.app.tools.result import Result

if TYPE_CHECKING:
    from roost.app.engine.session import Session


class StopTurn(Exception):
    """A feature raises it to end the turn there and then. With no ending, it stays open."""

    def __init__(self, ending: TurnEnded | None) -> None:
        self.ending = ending


class Feature:
    """One is made for each loaded session. What must outlast a crash belongs in a `Fold`."""

    main_only: ClassVar[bool] = False
    """Subagents have none of their own, and `world.feature` gives them their parent's."""

    def __init__(self, session: "Session") -> None:
        self.session = session

    def tools(self) -> Iterable[type[Tool]]:
        """Its tools, which reach it through `workspace.feature`."""
        return ()

    def offers(self, tool: str) -> bool:
        """False takes a tool, anyone's, out of the session."""
        return True

    def shape_policy(self, policy: Policy) -> Policy:
        """The policy to judge calls by, in place of `policy`."""
        return policy

    async def preparing(self, *, by_user: bool) -> None:
        """The session is about to be `opened`. A `RoostError` refuses to open it."""

    def opened(self, *, by_user: bool) -> None:
        """The session was loaded: by a user, or else by a worker that took over."""

    def core_prompt(self, prompt: str) -> str:
        """The system prompt to use in place of Roost's own, unless a flag replaces that."""
        return prompt

    def system_prompt(self) -> Iterable[str]:
        """Sections to append. They are fixed, like the briefing, until the next compaction."""
        return ()

    async def briefing(self) -> Iterable[str]:
        """What the model is told ahead of the first prompt."""
        return ()

    async def before_prompt(self, text: str) -> None:
        """A user's prompt is about to be logged. A `RoostError` gives it back to them."""

    async def before_expansion(self, text: str) -> None:
        """The same, next, unless the prompt is to reach the model just as it is."""

    async def before_request(self) -> None:
        """The model is about to be asked. A `Reminded` recorded now is part of the request."""

    async def before_aside(self) -> None:
        """The model is about to be asked something outside the conversation."""

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        """The call to judge and run in place of `tool`. A `ToolError` refuses it."""
        return tool

    async def settle(
        self, call: PendingCall, tool: Tool, verdict: Verdict
    ) -> Approval | Verdict | None:
        """Policy would ask or classify. A verdict passes the call on; None has it judged anew."""
        return verdict

    async def ask_user(self, call: PendingCall, tool: Tool) -> Approval | None:
        """Put a call to the user in its own way, in place of the permission question."""
        return None

    async def refused(self, call: PendingCall, tool: Tool, approval: Approval) -> None:
        """A call is not going to run."""

    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        """An approved call is about to take effect. A `ToolError` refuses it."""

    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        """The result to log in place of `result`."""
        return result

    async def before_stop(self) -> None:
        """The model has finished. A `Reminded` recorded now keeps the turn going."""

    def describe(self, status: Status) -> Status:
        """The status to show in place of `status`. It is asked for often."""
        return status

    def recorded(self, record: Record) -> None:
        """Something, such as a `TurnEnded`, has just been logged. Old records are not replayed."""

    def happened(self, happening: Happening) -> None:
        """The same for what is not logged, such as a failed request."""

    async def closing(self) -> None:
        """The session is being unloaded. Its turn has ended and its log is still open."""


class Features:
    """In the order in which they take their turns."""

    def __init__(self) -> None:
        self._all: list[Feature] = []
        self._by_point: dict[object, list[Feature]] = {}

    def __iter__(self) -> Iterator[Feature]:
        return iter(self._all)

    def __reversed__(self) -> Iterator[Feature]:
        return reversed(self._all)

    def add(self, *features: Feature) -> None:
        self._all += features
        self._by_point.clear()

    def at(self, point: Callable[..., object]) -> list[Feature]:
        """The few that join in at a point, for those points that every step passes."""
        if point not in self._by_point:
            name = point.__name__
            self._by_point[point] = [f for f in self._all if getattr(type(f), name) is not point]
        return self._by_point[point]
