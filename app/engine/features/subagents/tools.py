"""The Agent and SendMessage tools, and the list of agent types that goes with them."""

import asyncio
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from roost.app.config.env import switch
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.subagents.assignment import Assignment
from roost.app.engine.features.subagents.caps import may_nest
from roost.app.engine.features.subagents.feature import Subagents
from roost.app.engine.state import Fold
from roost.app.extensions.agents import FORK, GENERAL, AgentType
from roost.app.permissions.effects import Delegates
from roost.app.protocol.dialogs import Body, Prose
from roost.app.protocol.records import Compacted, Record, Reminded
from roost.app.protocol.topics.extensions import AgentsListed
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

Text = Annotated[str, Meta(pattern=r"\S")]
_LONGEST_DESCRIPTION = 1_536


class Agent(Tool, frozen=True, forbid_unknown_fields=False):
    """Give a large search or a self-contained task to a subagent. It sees only your prompt, and
    you only its report. Set run_in_background to false if you must wait for that."""

    read_only: ClassVar[bool] = True
    outlives_worker: ClassVar[bool] = True

    description: str
    prompt: Text
    subagent_type: str = GENERAL
    model: str | None = None
    run_in_background: bool = True
    name: str = ""
    isolation: Literal["worktree"] | None = None

    def subject(self, workspace: Workspace) -> str:
        return f"{self.subagent_type}: {self.description}"

    def effect(self, workspace: Workspace) -> Delegates:
        return Delegates(self.subagent_type)

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        return f"Start the agent {self.subagent_type}?", (Prose(self.prompt),)

    async def run(self, call: Invocation) -> Result:
        await call.workspace.feature(Catalogue).refresh()
        kinds = call.workspace.feature(AgentOffer).kinds()
        if not (kind := kinds.get(self.subagent_type)):
            raise ToolError(
                f"There is no agent type {self.subagent_type!r}. There are {', '.join(kinds)}."
            )
        assignment = Assignment(
            kind,
            self.description,
            self.prompt,
            call.id,
            self.name,
            self.model,
            in_background=self.run_in_background,
            is_isolated=bool(self.isolation),
        )
        return await call.workspace.feature(Subagents).delegate(assignment)

    async def rejoin(self, call: Invocation) -> Result | None:
        return await rejoin_subagent(call) or await self.run(call)


class SendMessage(Tool, frozen=True):
    """Give a subagent more to do, even if it has finished.

    `to` is its id or name. It keeps all that it knew.
    """

    is_rare: ClassVar[bool] = True
    outlives_worker: ClassVar[bool] = True

    to: str
    message: Text
    summary: str = ""

    def subject(self, workspace: Workspace) -> str:
        return f"{self.to}: {self.summary or self.message}"

    def effect(self, workspace: Workspace) -> Delegates:
        return Delegates(self.to)

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        return f"Send this to {self.to}?", (Prose(self.message),)

    async def run(self, call: Invocation) -> Result:
        return await call.workspace.feature(Subagents).message(self.to, self.message, call.id)

    async def rejoin(self, call: Invocation) -> Result | None:
        return await rejoin_subagent(call)


async def rejoin_subagent(call: Invocation) -> Result | None:
    subagents = call.workspace.feature(Subagents)
    if subagents.recovery:
        await asyncio.wait([subagents.recovery])
    run = subagents.ledger.started_by(call.id)
    return await subagents.result_of(run.started.agent) if run else None


class Listed(Fold):
    def __init__(self) -> None:
        self.names: set[str] = set()

    def apply(self, record: Record) -> None:
        if isinstance(record, AgentsListed):
            self.names.update(record.names)
        elif isinstance(record, Compacted):
            self.names.clear()


class AgentOffer(Feature):
    def tools(self) -> list[type[Tool]]:
        return [Agent, SendMessage]

    def offers(self, tool: str) -> bool:
        return tool not in ("Agent", "SendMessage") or may_nest(self.session)

    def kinds(self) -> dict[str, AgentType]:
        world, own = self.session.world, self.session.agent
        may_fork = switch(world.settings.env, "CLAUDE_CODE_FORK_SUBAGENT")
        return {
            name: kind
            for name, kind in world.feature(Catalogue).shelves.agents.items.items()
            if (name != FORK or may_fork) and (not own or own.may_start(name))
        }

    async def briefing(self) -> list[str]:
        return self._listing("Types for the Agent tool", known=set())

    async def before_request(self) -> None:
        if self.session.context.prefix:
            known = self.session.history.fold(Listed).names
            for text in self._listing("More types for the Agent tool", known):
                self.session.record(Reminded(text))

    def _listing(self, heading: str, known: set[str]) -> list[str]:
        world = self.session.world
        new = {name: kind for name, kind in self.kinds().items() if name not in known}
        if not new or not world.is_offered("Agent"):
            return []
        self.session.record(AgentsListed(list(new)))
        policy = world.policy
        lines = [
            f"- {name}: {' '.join(kind.fields.description.split())[:_LONGEST_DESCRIPTION]}"
            for name, kind in new.items()
            if policy.decide("Agent", Delegates(name)).behavior != "deny"
        ]
        return [f"{heading}:\n" + "\n".join(lines)] if lines else []
