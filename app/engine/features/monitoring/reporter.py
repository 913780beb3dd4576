"""How events, counts and spans reach whichever outlets are open."""

import time
from dataclasses import dataclass
from typing import Any

from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.monitoring.debug_log import DebugLog
from roost.app.engine.features.monitoring.privacy import Facts, Private
from roost.app.engine.features.monitoring.telemetry import Telemetry
from roost.app.engine.happenings import Happening
from roost.app.engine.session import Session
from roost.app.protocol.records import Record


def milliseconds_since(moment: float) -> int:
    return round((time.time() - moment) * 1000)


@dataclass(frozen=True)
class Span:
    began: float
    traced: Any
    """The SDK's own, if telemetry is on."""

    @property
    def milliseconds(self) -> int:
        return milliseconds_since(self.began)


class Reporter:
    """A subagent has its own, on its parent's outlets."""

    def __init__(self, session: Session, telemetry: Telemetry | None, log: DebugLog | None) -> None:
        self.session, self.telemetry, self.log = session, telemetry, log
        self.turn: Span | None = None
        """What spans belong under: the interaction, or the call that started this subagent."""
        self.calls: dict[str, Span] = {}
        parents = session.parent.agent_id if session.parent else ""
        self._agents = {"agent_id": session.agent_id or None, "parent_agent_id": parents or None}

    @property
    def agent_name(self) -> str | Private | None:
        if not (agent := self.session.agent):
            return None
        return agent.name if agent.source.kind == "bundled" else Private(agent.name, "custom")

    def debug(self, category: str, name: str, facts: Facts) -> None:
        if self.log:
            self.log.write(category, name, {"agent": self._agents["agent_id"], **facts})

    def event(self, category: str, name: str, facts: Facts) -> None:
        self.debug(category, name, facts)
        self.export(name, facts)

    def export(self, name: str, facts: Facts) -> None:
        if self.telemetry:
            prompt = {"prompt.id": self.session.world.feature(Hooks).prompt_id}
            self.telemetry.event(name, {**prompt, **facts}, self.turn and self.turn.traced)

    def count(self, name: str, amount: float, facts: Facts) -> None:
        if self.telemetry and amount > 0:
            self.telemetry.count(name, amount, facts)

    def begin(self, name: str, under: Span | None = None, *, at: float | None = None) -> Span:
        began, parent = at or time.time(), under or self.turn
        if not self.telemetry:
            return Span(began, None)
        above = parent and parent.traced, self.telemetry.traceparent
        return Span(began, self.telemetry.pipeline.begin(name, *above, began))

    def attach(self, span: Span, name: str, facts: Facts) -> None:
        if self.telemetry and span.traced.is_recording() and (told := self.telemetry.told(facts)):
            span.traced.add_event(name, told)

    def end(self, span: Span, facts: Facts) -> None:
        if self.telemetry:
            timing = {"duration_ms": span.milliseconds}
            self.telemetry.end(span.traced, {**self._agents, **timing, **facts})


class Watch:
    """It follows one side of a session's work, and reports on it."""

    def __init__(self, reporter: Reporter) -> None:
        self.report, self.session = reporter, reporter.session

    def opened(self) -> None:
        pass

    def see(self, news: Record | Happening) -> None:
        raise NotImplementedError
