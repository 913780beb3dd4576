"""The `task_…` frames, by which a program follows subagents and background commands."""

import os
import time

from msgspec import Struct

from roost.app.headless.printer import Printer
from roost.app.protocol import records as r
from roost.app.protocol.topics.extensions import AgentEnded, AgentStarted
from roost.app.protocol.topics.tasks import TaskInfo

_STATUS = {"done": "completed", "failed": "failed", "stopped": "stopped"}


class _Run(Struct):
    started: AgentStarted
    tokens: int = 0
    calls: int = 0

    @property
    def about(self) -> dict[str, object]:
        return {"task_id": self.started.agent, "tool_use_id": self.started.call}

    @property
    def usage(self) -> dict[str, int]:
        elapsed = round((time.time() - self.started.time) * 1000)
        return {"total_tokens": self.tokens, "tool_uses": self.calls, "duration_ms": elapsed}


class AgentTasks:
    def __init__(self, printer: Printer) -> None:
        self.log = ""
        """The main session's."""
        self.running: dict[str, _Run] = {}
        self._system = printer.system

    def call_of(self, agent: str) -> str:
        """An agent that no call started must still not pass for the main conversation."""
        return (agent in self.running and self.running[agent].started.call) or agent

    def apply(self, event: r.Event, of_agent: str = "") -> None:
        match event:
            case AgentStarted() if event.agent not in self.running:
                run = self.running[event.agent] = _Run(event)
                about = run.about | {"description": event.description}
                self._system("task_started", **about, task_type="local_agent")
            case r.Replied() if of_agent in self.running:
                self._progress(self.running[of_agent], event)
            case AgentEnded() if event.agent in self.running:
                run, folder = self.running.pop(event.agent), os.path.splitext(self.log)[0]
                self._system(
                    "task_notification",
                    **run.about,
                    status=_STATUS[event.outcome],
                    output_file=f"{folder}/subagents/agent-{event.agent}.jsonl",
                    summary=event.report,
                    usage=run.usage,
                )

    def _progress(self, run: _Run, reply: r.Replied) -> None:
        tools = [r.call_in(block)[0] for block in reply.tool_uses]
        run.tokens = reply.spend.usage.sent + reply.spend.usage.output
        run.calls += len(tools)
        if tools:
            about = run.about | {"description": run.started.description}
            self._system("task_progress", **about, usage=run.usage, last_tool_name=tools[-1])


class CommandTasks:
    def __init__(self, printer: Printer) -> None:
        self._system = printer.system
        self._outcomes: dict[str, str] = {}

    def apply(self, tasks: list[TaskInfo]) -> None:
        for task in (task for task in tasks if task.kind != "agent"):
            if task.id not in self._outcomes:
                about = {"task_id": task.id, "description": task.description}
                self._system("task_started", **about, task_type="local_bash")
            if task.outcome and not self._outcomes.get(task.id):
                status = "completed" if task.outcome.endswith("exit code 0") else "failed"
                self._system(
                    "task_notification",
                    task_id=task.id,
                    status="stopped" if task.outcome == "was stopped" else status,
                    output_file=task.output_file,
                    summary=f"{task.description} {task.outcome}",
                )
            self._outcomes[task.id] = task.outcome
