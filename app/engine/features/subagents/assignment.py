from dataclasses import dataclass

from roost.app.config.launch import Effort
from roost.app.extensions.agents import AgentType
from roost.app.protocol.topics.extensions import SkillInvoked


@dataclass(frozen=True)
class Assignment:
    """The work for a new subagent, and what overrides its definition."""

    kind: AgentType
    description: str
    prompt: str
    call: str | None = None
    name: str = ""
    model: str | None = None
    effort: Effort | None = None
    in_background: bool = True
    is_isolated: bool = False
    skill: SkillInvoked | None = None
    """The skill that the prompt came from, whose rules and hooks go with it."""

    @property
    def wants_worktree(self) -> bool:
        return self.is_isolated or self.kind.fields.isolation == "worktree"
