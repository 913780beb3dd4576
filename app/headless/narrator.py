"""Turning a session's events into the frames of `stream-json`."""

from roost.app.headless import messages
from roost.app.headless.options import Options
from roost.app.headless.printer import Printer
from roost.app.headless.tasks import AgentTasks
from roost.app.protocol import records as r
from roost.app.protocol.events import decode_event
from roost.app.protocol.topics import scripts as s

_ALWAYS_SHOWN = ("SessionStart", "Setup")


class Narrator:
    def __init__(self, printer: Printer, options: Options) -> None:
        self.agents = AgentTasks(printer)
        self._printer, self._options = printer, options
        self._answered: dict[str, s.CallAnswered] = {}
        self._compaction: s.CompactionBegan | None = None
        self._api_id: str | None = None

    def apply(self, event: r.Event) -> None:
        show, system = self._printer.step, self._printer.system
        self.agents.apply(event)
        match event:
            case s.ApiEventArrived(event=raw):
                self._api_id = raw.get("message", {}).get("id", self._api_id)
                show({"type": "stream_event", "event": raw, "parent_tool_use_id": None})
            case r.Replied():
                show(messages.assistant_frame(event, event.content, self._api_id))
            case s.CallAnswered():
                self._answered[event.call] = event
            case r.CallEnded():
                show(messages.result_frame(event, self._answered.pop(event.call, None)))
            case r.TurnEnded(outcome="failed"):
                show(messages.failure_frame(event))
            case s.SubagentLogged() if record := decode_event(event.record):
                self._forward(event.agent, record)
            case s.HookBegan() | s.HookEnded():
                self._hook(event)
            case s.RequestRetried():
                system(
                    "api_retry",
                    attempt=event.attempt,
                    max_retries=event.most,
                    retry_delay_ms=round(event.seconds * 1000),
                    error_status=event.status,
                    error=r.kind_of_failure(event.status),
                )
            case s.CompactionBegan():
                self._compaction = event
            case r.Compacted() if began := self._compaction:
                facts = {"trigger": began.trigger, "pre_tokens": began.tokens}
                system("compact_boundary", compact_metadata=facts)

    def _forward(self, agent: str, record: r.Event) -> None:
        shows_text = self._options.forwards_subagent_text
        frame = None
        match record:
            case r.Prompted():
                frame = messages.user_frame([{"type": "text", "text": record.text}], None)
            case r.Replied():
                shown = record.content if shows_text else record.tool_uses
                frame = messages.assistant_frame(record, shown) if shown else None
            case r.CallEnded():
                frame = messages.result_frame(record, self._answered.pop(record.call, None))
        if frame:
            self._printer.step(frame | {"parent_tool_use_id": self.agents.call_of(agent)})
        self.agents.apply(record, agent)

    def _hook(self, event: s.HookBegan | s.HookEnded) -> None:
        began = event if isinstance(event, s.HookBegan) else event.began
        if not (self._options.shows_hooks or began.event in _ALWAYS_SHOWN):
            return
        about = {"hook_id": began.id, "hook_name": began.name, "hook_event": began.event}
        if isinstance(event, s.HookBegan):
            self._printer.system("hook_started", **about)
            return
        outcome = "success" if event.code == 0 else "error"
        self._printer.system(
            "hook_response",
            **about,
            output=event.stdout + event.stderr,
            stdout=event.stdout,
            stderr=event.stderr,
            outcome="cancelled" if event.was_cancelled else outcome,
            **({} if event.code is None else {"exit_code": event.code}),
        )
