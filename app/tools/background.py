"""A session's background tasks, whatever their kind: what /tasks lists and TaskStop stops."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from roost.app.config.env import switch
from roost.app.protocol.topics.tasks import TaskKind
from roost.app.tools.errors import ToolError

_MOST_ENDED_KEPT = 20


def allows_tasks(env: Mapping[str, str]) -> bool:
    return not switch(env, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS")


@dataclass
class Task:
    id: str
    kind: TaskKind
    description: str
    stop: Callable[[], Awaitable[None]]
    output: Callable[[], str]
    """The end of what it has produced, as plain text."""
    output_file: Path | None = None
    started: float = field(default_factory=time.time)
    outcome: str = ""
    """Such as "ended with exit code 0". Empty while it runs."""
    is_stopped: bool = False
    """Someone stopped it on purpose, so its end is no news to announce."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class Tasks:
    def __init__(self) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._tasks: dict[str, Task] = {}
        self._awaited: list[asyncio.Event] = []

    def __iter__(self) -> Iterator[Task]:
        return iter(sorted(self._tasks.values(), key=lambda t: (bool(t.outcome), -t.started)))

    @property
    def running(self) -> list[Task]:
        return [task for task in self._tasks.values() if not task.outcome]

    @property
    def has_foreground(self) -> bool:
        return bool(self._awaited)

    def add(self, task: Task) -> Task:
        """Whoever adds a task calls `end` when it is over."""
        self._tasks[task.id] = task
        self.on_change()
        return task

    def end(self, task: Task, outcome: str) -> None:
        task.outcome = "was stopped" if task.is_stopped else outcome
        task.ended.set()
        for old in [other for other in self._tasks.values() if other.outcome][:-_MOST_ENDED_KEPT]:
            del self._tasks[old.id]
        self.on_change()

    def find(self, task_id: str) -> Task:
        if task := self._tasks.get(task_id):
            return task
        running = ", ".join(task.id for task in self.running) or "none"
        raise ToolError(f"There is no task {task_id}. Running now: {running}.")

    async def stop(self, task_id: str) -> Task:
        if (task := self.find(task_id)).outcome:
            raise ToolError(f"Task {task_id} is not running: it {task.outcome}.")
        task.is_stopped = True
        await task.stop()
        self.end(task, "")
        return task

    @contextmanager
    def in_foreground(self) -> Iterator[asyncio.Event]:
        """Around a wait that the user may cut short. They set the event by doing so."""
        self._awaited.append(released := asyncio.Event())
        self.on_change()
        try:
            yield released
        finally:
            self._awaited.remove(released)
            self.on_change()

    def release_foreground(self) -> bool:
        for released in self._awaited:
            released.set()
        return self.has_foreground
