"""What a session's log says of its subagents."""

from dataclasses import dataclass, field

from roost.app.engine.state import Fold
from roost.app.protocol.records import Prompted, Record, Replied, TurnEnded
from roost.app.protocol.topics.extensions import AgentEnded, AgentStarted, AgentStepped
from roost.app.tools.errors import ToolError

_STEPS_KEPT = 20


@dataclass
class Run:
    started: AgentStarted
    steps: list[str] = field(default_factory=list)
    ended: AgentEnded | None = None

    def progress(self) -> str:
        return self.ended.report if self.ended else "\n".join(self.steps)


class LastTurn(Fold):
    """How a session's latest turn came out."""

    answer = ""
    ending: TurnEnded | None = None
    _is_cut_off = False

    def apply(self, record: Record) -> None:
        match record:
            case Prompted():
                self.answer, self.ending, self._is_cut_off = "", None, False
            case Replied():
                if text := "".join(record.texts):
                    self.answer = self.answer + text if self._is_cut_off else text
                self._is_cut_off = record.stop_reason not in ("end_turn", "tool_use")
            case TurnEnded():
                self.ending = record


class Ledger(Fold):
    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}

    def apply(self, record: Record) -> None:
        match record:
            case AgentStarted():
                self.runs[record.agent] = Run(record)
            case AgentStepped() if run := self.runs.get(record.agent):
                run.steps = [*run.steps, record.text][-_STEPS_KEPT:]
            case AgentEnded() if run := self.runs.get(record.agent):
                run.ended, run.steps = record, []

    def addressed(self, to: str) -> Run:
        if to in self.runs:
            return self.runs[to]
        named = [run for run in self.runs.values() if to and run.started.name == to]
        if len(named) == 1:
            return named[0]
        known = ", ".join(
            f"{run.started.agent} ({run.started.description})"
            for run in named or self.runs.values()
        )
        if named:
            raise ToolError(f"The name {to} has meant several agents. Use an id: {known}.")
        raise ToolError(f"There is no agent {to}. This session's are: {known or 'none'}.")

    def started_by(self, call: str) -> Run | None:
        return next((run for run in self.runs.values() if run.started.call == call), None)
