"""Running as an agent definition, whether by `--agent` or as a subagent."""

from roost.app.config.errors import RoostError
from roost.app.config.launch import Mode
from roost.app.config.modes import objection_to
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue, agents_in
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.extensions.agents import AgentType, agents_from_flag
from roost.app.permissions.assembly import rules_of, with_rules
from roost.app.permissions.policy import Policy
from roost.app.protocol.records import Queued, Record
from roost.app.protocol.topics.extensions import AgentChosen


class _ChosenAgent(Fold):
    name: str | None = None

    def apply(self, record: Record) -> None:
        if isinstance(record, AgentChosen):
            self.name = record.name


class Persona(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        if not session.parent:
            agents_from_flag(session.launch.flags.agents or {})
            session.agent = self._choose()

    def _choose(self) -> AgentType | None:
        session, launch = self.session, self.session.launch
        earlier = session.history.fold(_ChosenAgent).name
        by_setting = not (session.state.has_prompt or launch.is_safe_mode)
        name = launch.flags.agent or earlier or (by_setting and self._configured())
        if not name:
            return None
        found = agents_in(launch, session.world.feature(Catalogue).sources())
        if not (agent := found.items.get(name)):
            missing = f"There is no agent {name!r}"
            if launch.flags.agent and name != earlier:
                choices = f"{missing}. Choose from {', '.join(found.items)}."
                raise RoostError("\n".join([choices, *found.problems]))
            session.live.advise(f"{missing}, so this session has the usual tools.")
        elif name != earlier:
            session.record(AgentChosen(name))
            model = None if agent.fields.model == "inherit" else agent.fields.model
            session.configure(model, agent.fields.effort, mode_asked_by(agent, session))
        return agent

    def _configured(self) -> str | None:
        world = self.session.world
        asked = (source.main_agent for source in world.feature(Catalogue).sources())
        return world.settings.values.agent or next(filter(None, asked), None)

    def opened(self, *, by_user: bool) -> None:
        session, agent = self.session, self.session.agent
        if agent and agent.fields.initial_prompt and session.history.is_new and not session.parent:
            session.record(Queued(agent.fields.initial_prompt))
            if session.launch.interactive:
                session.on_wake()

    def offers(self, tool: str) -> bool:
        return not self.session.agent or self.session.agent.allows(tool)

    def shape_policy(self, policy: Policy) -> Policy:
        if not (agent := self.session.agent):
            return policy
        denied = rules_of("deny", agent.denied_calls(), f"the agent {agent.name}")
        return with_rules(policy, denied, self.session.world.settings.values)

    def core_prompt(self, prompt: str) -> str:
        return (self.session.agent and self.session.agent.prompt) or prompt


def mode_asked_by(agent: AgentType, session: Session) -> Mode | None:
    """A definition cannot choose a mode that the user could not switch to."""
    mode = agent.fields.permission_mode
    if mode == "manual":
        return "default"
    values = session.world.settings.values
    return mode if mode and not objection_to(mode, session.launch, values) else None
