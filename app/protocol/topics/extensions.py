"""Skills, subagents and hooks."""

import json
from typing import Any, Literal

from msgspec import Struct

from roost.app.config.launch import Effort, Launch
from roost.app.config.schema import Visibility
from roost.app.protocol.events import Page
from roost.app.protocol.records import Event, Exchange, Record
from roost.app.protocol.requests import Request
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics.mcp import ServerEntry

AgentOutcome = Literal["done", "failed", "stopped"]


class SkillsListed(Exchange, tag="skill.listed"):
    """The model has been told of these, and of no others."""

    names: list[str]


class FolderTouched(Record, tag="skill.folder_touched"):
    """A subdirectory with skills of its own, which count from now on."""

    folder: str


class SkillMatched(Record, tag="skill.matched"):
    """A file has been touched that the skill's `paths` cover."""

    name: str


class SkillInvoked(Exchange, tag="skill.invoked"):
    name: str
    text: str
    allowed: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()
    """Both are rules that last until the user's next message."""


class PromptExpanded(Exchange, tag="skill.prompt_expanded"):
    """The oldest prompt that began with a skill has been dealt with."""


class ModelBorrowed(Record, tag="skill.model_borrowed"):
    """A skill changed the model or the effort for one turn."""

    before: tuple[str, Effort | None]
    during: tuple[str, Effort | None]


class AgentChosen(Record, tag="agent.chosen"):
    """The definition that this session runs as."""

    name: str


class AgentsListed(Exchange, tag="agent.listed"):
    """The model has been told of these types too."""

    names: list[str]


class AgentStarted(Record, tag="agent.started"):
    """A subagent started, or went on after a message."""

    agent: str
    kind: str
    description: str
    call: str | None = None
    name: str = ""
    in_background: bool = True
    is_isolated: bool = False


class AgentStepped(Record, tag="agent.stepped"):
    """One line of a subagent's progress. Its own log has the rest."""

    agent: str
    text: str


class AgentEnded(Record, tag="agent.ended"):
    agent: str
    outcome: AgentOutcome
    report: str
    summary: str = ""
    by_user: bool = False

    @property
    def verb(self) -> str:
        verbs = {"done": "finished", "failed": "failed", "stopped": "was stopped"}
        return verbs[self.outcome] + (" by the user" if self.by_user else "")


class CallRewritten(Exchange, tag="hook.call_rewritten"):
    call: str
    input: dict[str, Any]

    @property
    def remark(self) -> str:
        given = self.input.get("command") or json.dumps(self.input, ensure_ascii=False)
        return f"A hook changed the call to: {excerpt(str(given), 300)}"


class CallDeferred(Exchange, tag="hook.call_deferred"):
    """The turn is left open at this call, for a later run to go on from."""

    call: str
    tool: str
    input: dict[str, Any]


class ClassifierTold(Exchange, tag="hook.classifier_context"):
    """What a hook wants auto mode to know of a call's result."""

    text: str


class HookRan(Record, tag="hook.once"):
    """A skill's `once` hook has had its run."""

    hook: str


class ReplyRestyled(Event, tag="hook.reply_restyled"):
    """Show the reply that is `text` as `shown`. The log and the model keep the original."""

    text: str
    shown: str


class SequenceSent(Event, tag="hook.sequence"):
    """A title, a notification or the bell, for the terminal."""

    sequence: str


class SkillEntry(Struct, frozen=True):
    name: str
    description: str
    argument_hint: str
    source: str
    path: str
    visibility: Visibility
    is_for_user: bool
    is_for_model: bool


class AgentEntry(Struct, frozen=True):
    name: str
    description: str
    source: str
    path: str
    model: str
    tools: str


class HookEntry(Struct, frozen=True):
    event: str
    matcher: str
    kind: str
    label: str
    origin: str
    details: str
    is_enabled: bool


class AgentRun(Struct, frozen=True):
    agent: str
    kind: str
    description: str
    state: AgentOutcome | Literal["running"]
    progress: str


class Inventory(Struct, frozen=True):
    skills: list[SkillEntry]
    agents: list[AgentEntry]
    styles: dict[str, str]
    """Each name and its description."""
    problems: list[str]
    servers: list[ServerEntry] = []
    """Those of a loaded session."""


class ListExtensions(Request[Inventory], tag="extensions.list"):
    """What is on disk now, for a loaded session or else for a new one from `launch`."""

    launch: Launch
    session: str = ""


class ListHooks(Request[list[HookEntry]], tag="hooks.list"):
    session: str


class RunStartHooks(Request[None], tag="hooks.start"):
    """Wait for the Setup and SessionStart hooks."""

    session: str


class ListAgentRuns(Request[list[AgentRun]], tag="agents.runs"):
    session: str


class ReadAgent(Request[Page], tag="agents.read"):
    """A subagent's whole log."""

    session: str
    agent: str


class StopAgents(Request[int], tag="agents.stop"):
    """Stop one subagent, or else all in the background. Gives how many were running."""

    session: str
    agent: str = ""


class StartSubtask(Request[None], tag="agents.subtask"):
    session: str
    task: str
