"""The models that prompt and agent hooks consult, charged to the session."""

from pathlib import Path
from typing import Any

from roost.app.engine.asking import ask_aside
from roost.app.engine.features.subagents.assignment import Assignment
from roost.app.engine.features.subagents.subagent import Subagent
from roost.app.engine.session import Session
from roost.app.extensions.agents import AgentFields, AgentType
from roost.app.extensions.hooks.handlers.base import HookFailed
from roost.app.extensions.sources import BUNDLED
from roost.app.model.request import Prompt
from roost.app.model.table import Model

CHECKER = AgentType(
    "hook",
    Path(),
    BUNDLED,
    AgentFields(tools="Read Grep Glob Bash", max_turns=50, permission_mode="dontAsk"),
    "You inspect a project to check a condition. Change nothing.",
)


class SessionJudge:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def ask_model(
        self, system: str, text: str, schema: dict[str, Any], model: str | None
    ) -> str:
        prompt = Prompt.aside(system, text, schema)
        return (await ask_aside(self._session, prompt, self._model(model))).text

    async def ask_agent(self, system: str, text: str, model: str | None) -> str:
        assignment = Assignment(
            CHECKER, "checking a condition", f"{system}\n\n{text}", model=self._model(model).id
        )
        checker = await Subagent.create(self._session, assignment)
        checker.begin(assignment)
        if (ended := await checker.finish()).outcome != "done":
            raise HookFailed(f"failed: {ended.report}")
        return ended.report

    def _model(self, name: str | None) -> Model:
        world = self._session.world
        return world.client.resolve(name) if name else world.client.small_model(world.model)
