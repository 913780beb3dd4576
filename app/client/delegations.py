"""What the transcript shows of subagents."""

from dataclasses import dataclass, field

from roost.app.protocol.topics.extensions import AgentEnded, AgentStarted, AgentStepped


@dataclass(eq=False)
class Delegation:
    started: AgentStarted | None = None
    """None while the page that holds its start is not loaded."""
    steps: list[str] = field(default_factory=list)
    ended: AgentEnded | None = None


class Delegations:
    def __init__(self) -> None:
        self._latest: dict[str, Delegation] = {}
        self._without_start: dict[str, Delegation] = {}

    def start(self, started: AgentStarted) -> Delegation:
        earlier = self._latest.get(started.agent)
        # One that has not ended has only moved to the background.
        if not earlier or earlier.ended:
            self._latest[started.agent] = Delegation()
        self._latest[started.agent].started = started
        return self._latest[started.agent]

    def apply(self, event: AgentStepped | AgentEnded) -> str:
        """Gives a line of news if a background agent has ended."""
        if not (delegation := self._latest.get(event.agent)):
            delegation = self._latest[event.agent] = self._without_start[event.agent] = Delegation()
        if isinstance(event, AgentStepped):
            delegation.steps.append(event.text)
            return ""
        delegation.ended = event
        if (started := delegation.started) and started.in_background:
            return f"The {started.kind} agent ({started.description}) {event.verb}."
        return ""

    def prepend(self, older: "Delegations") -> None:
        for agent, delegation in older._latest.items():
            later = self._without_start.pop(agent, None)
            if later:
                delegation.steps += later.steps
                delegation.ended = later.ended
            if self._latest.get(agent) is later:
                self._latest[agent] = delegation
        self._without_start |= older._without_start
