"""Reporting on subagents, whose spans belong under the call that started them."""

from roost.app.engine.features.monitoring.privacy import Facts
from roost.app.engine.features.monitoring.reporter import Reporter, Span, Watch, milliseconds_since
from roost.app.engine.features.tally import Tally
from roost.app.engine.happenings import Happening
from roost.app.protocol import records as r
from roost.app.protocol.topics.extensions import AgentStarted


class Agents(Watch):
    def __init__(self, reporter: Reporter, parents: "Agents | None") -> None:
        super().__init__(reporter)
        self._parents = parents
        self._started: dict[str, tuple[AgentStarted, Span | None]] = {}
        self._start: AgentStarted | None = None
        self._calls = 0

    def see(self, news: r.Record | Happening) -> None:
        report = self.report
        if self._parents and (found := self._parents._started.pop(self.session.id, None)):
            (self._start, report.turn), self._calls = found, 0
        match news:
            case AgentStarted():
                under = report.calls.get(news.call or "", report.turn)
                self._started[f"agent-{news.agent}"] = news, under
                report.debug("agents", "started", {"id": news.agent, "type": news.kind})
            case r.CallStarted():
                self._calls += 1
            case r.TurnEnded() if self._start:
                self._completed(self._start, news)
                self._start = None

    def _completed(self, start: AgentStarted, ending: r.TurnEnded) -> None:
        session, usage = self.session, self.session.history.fold(Tally).latest
        facts: Facts = {
            "agent_type": self.report.agent_name,
            "is_built_in": isinstance(self.report.agent_name, str),
            "is_async": start.in_background,
            "outcome": ending.outcome,
            "model": session.world.model.id,
            "total_tokens": usage.sent + usage.output if usage else None,
            "total_tool_uses": self._calls,
            "duration_ms": milliseconds_since(start.time),
        }
        self.report.event("agents", "subagent_completed", facts)
