"""Looking into a conversation, and changing how it goes on."""

from typing import Literal

from msgspec import Struct

from roost.app.config.launch import Effort
from roost.app.protocol.records import Exchange, Record
from roost.app.protocol.requests import Request

GoalOutcome = Literal["met", "impossible", "cleared"]


class Tuned(Record, tag="session.tuned"):
    """Choices for this session alone. None leaves one as it was."""

    fast: bool | None = None
    thinking: bool | None = None


class SystemPromptChanged(Exchange, tag="context.system_prompt"):
    """Only with `--system-prompt-snapshot off`. It costs the cache and the thinking so far."""

    system: list[str]


class GoalSet(Record, tag="goal.set"):
    condition: str


class GoalChecked(Record, tag="goal.checked"):
    """The goal does not hold yet."""

    reason: str


class GoalEnded(Record, tag="goal.ended"):
    outcome: GoalOutcome
    reason: str = ""


class Goal(Struct):
    condition: str
    since: float
    checks: int = 0
    tokens: int = 0
    reason: str = ""
    outcome: GoalOutcome | None = None
    ended: float | None = None


class Share(Struct, frozen=True):
    """One kind of thing in the context. Sizes are estimates, scaled to the API's last count."""

    name: str
    tokens: int
    items: tuple[tuple[str, int], ...] = ()


class ContextUsage(Struct, frozen=True):
    shares: tuple[Share, ...]
    window: int
    compacts_at: int | None
    """None if it is never compacted unasked."""
    window_source: str
    """What set the window for compaction."""


class ModelChoice(Struct, frozen=True):
    name: str
    """An alias, or else the id."""
    id: str
    context_window: int
    efforts: tuple[Effort, ...]
    is_current: bool
    price: tuple[float, float] | None
    """US dollars for a million tokens in, and out."""


class Tuning(Struct, frozen=True):
    fast: bool
    thinking: bool
    effort: Effort | None


class SetUp(Struct, frozen=True):
    server: str
    credential: str
    """Where it comes from."""
    settings: tuple[str, ...]
    """The files and flags that set anything."""


class Activity(Struct, frozen=True):
    prompts: int
    api_seconds: float
    lines_added: int
    lines_removed: int
    last_reply: float


class Compact(Request[None], tag="conversation.compact"):
    """The result arrives when the summary is in place. `Interrupt` gives it up."""

    session: str
    focus: str = ""


class MeasureContext(Request[ContextUsage], tag="conversation.context"):
    session: str


class MeasureActivity(Request[Activity], tag="conversation.activity"):
    session: str


class AskAside(Request[str], tag="conversation.aside"):
    """A question about the conversation that uses no tools and is not kept in it."""

    session: str
    question: str
    earlier: tuple[tuple[str, str], ...] = ()
    """The asides that it follows up, with their answers."""


class Recap(Request[str], tag="conversation.recap"):
    session: str


class DescribeSetUp(Request[SetUp], tag="conversation.set_up"):
    session: str


class ListMemoryFiles(Request[list[str]], tag="conversation.memory"):
    session: str


class MemoryEdited(Request[None], tag="conversation.memory_edited"):
    """Tell the model what a file of instructions now says."""

    session: str
    path: str


class ListModels(Request[list[ModelChoice]], tag="conversation.models"):
    session: str


class Tune(Request[Tuning], tag="conversation.tune"):
    """Gives what is then in force."""

    session: str
    fast: bool | None = None
    thinking: bool | None = None
    default_effort: bool = False
    """Go back to the model's own effort."""


class SetGoal(Request[Goal | None], tag="goal.set"):
    """Start on a goal, or with no condition give it up. Gives the goal that this replaced."""

    session: str
    condition: str


class ShowGoal(Request[Goal | None], tag="goal.show"):
    session: str
