"""Work that goes on beside a session's turn, and the model's own checklist."""

from typing import ClassVar, Literal

from msgspec import Struct

from roost.app.protocol.checklist import Step
from roost.app.protocol.records import Exchange
from roost.app.protocol.requests import Request

TaskKind = Literal["shell", "monitor", "agent", "mcp"]


class TaskInfo(Struct, frozen=True):
    id: str
    kind: TaskKind
    description: str
    started: float
    outcome: str
    """Such as "ended with exit code 0". Empty while it runs."""
    output: str
    """The end of it."""
    output_file: str = ""


class ListTasks(Request[list[TaskInfo]], tag="tasks.list"):
    """Running ones first."""

    session: str


class StopTask(Request[None], tag="tasks.stop"):
    session: str
    task: str


class MoveToBackground(Request[bool], tag="tasks.background"):
    """Stop waiting for the running command or agent. False if there is none."""

    session: str


class ChecklistChanged(Exchange, tag="checklist.changed"):
    undone_by_rewind: ClassVar[bool] = True

    steps: tuple[Step, ...]
