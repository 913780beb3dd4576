import re
from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from roost.app.config.env import switch
from roost.app.engine.feature import Feature
from roost.app.engine.features.checklist.keeping import Checklist, Steps, listing
from roost.app.protocol.checklist import Step, StepStatus
from roost.app.protocol.text import counted
from roost.app.tools.base import BookkeepingTool, Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result

# Later models keep track of long work without a list.
_NEEDS_A_LIST = re.compile(r"claude-(3|(sonnet|haiku)-4|opus-4(?!-[89]\b))")


class _ChecklistTool(BookkeepingTool, frozen=True, rename="camel"):
    def edit(self, steps: Steps) -> str:
        raise NotImplementedError

    async def run(self, call: Invocation) -> Result:
        report = await call.workspace.feature(Checklist).change(self.edit)
        return Result(report, report.partition("\n")[0])


def _find(steps: Steps, task_id: str) -> Step:
    if step := steps.get(task_id.removeprefix("#")):
        return step
    raise ToolError(f"There is no task {task_id}.\n{listing(steps)}")


class TaskCreate(
    _ChecklistTool, frozen=True, rename={"title": "subject", "active_form": "activeForm"}
):
    """Add a step to the checklist that the user sees. Use one for work of three or more steps."""

    title: str
    description: str
    active_form: str = ""
    metadata: dict[str, Any] = {}  # noqa: RUF012

    def edit(self, steps: Steps) -> str:
        new = str(max((int(n) for n in steps if n.isdecimal()), default=0) + 1)
        steps[new] = Step(
            new, self.title, "pending", self.description, self.active_form, metadata=self.metadata
        )
        return f"Task #{new} created: {self.title}"


def _update_name(field: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), field.replace("title", "subject"))


class TaskUpdate(_ChecklistTool, frozen=True, rename=_update_name):
    """Change a checklist step: in_progress as you start it, completed once it is wholly done.

    A null in `metadata` removes that key.
    """

    task_id: str
    status: StepStatus | Literal["deleted"] | None = None
    title: str | None = None
    description: str | None = None
    active_form: str | None = None
    owner: str | None = None
    add_blocks: list[str] = []  # noqa: RUF012
    add_blocked_by: list[str] = []  # noqa: RUF012
    metadata: dict[str, Any] = {}  # noqa: RUF012

    def edit(self, steps: Steps) -> str:
        step = _find(steps, self.task_id)
        if self.status == "deleted":
            del steps[step.id]
            for other in list(steps.values()):
                rest = tuple(n for n in other.blocked_by if n != step.id)
                steps[other.id] = replace(other, blocked_by=rest)
            return f"Task #{step.id} deleted: {step.subject}"
        given = {
            "status": self.status,
            "subject": self.title,
            "description": self.description,
            "active_form": self.active_form,
            "owner": self.owner,
            "metadata": {k: v for k, v in (step.metadata | self.metadata).items() if v is not None},
        }
        steps[step.id] = step = replace(step, **{k: v for k, v in given.items() if v is not None})
        for first in self.add_blocked_by:
            _put_before(steps, first, step.id)
        for then in self.add_blocks:
            _put_before(steps, step.id, then)
        return f"Task #{step.id} is {step.status.replace('_', ' ')}: {step.subject}"


def _put_before(steps: Steps, first_id: str, then_id: str) -> None:
    first, then = _find(steps, first_id), _find(steps, then_id)
    if first.id == then.id:
        raise ToolError("A task cannot block itself.")
    steps[then.id] = replace(then, blocked_by=tuple(dict.fromkeys((*then.blocked_by, first.id))))


class TaskGet(_ChecklistTool, frozen=True):
    """Get one checklist step in full."""

    task_id: str

    async def run(self, call: Invocation) -> Result:
        steps = await call.workspace.feature(Checklist).read()
        step = _find(steps, self.task_id)
        blocks = [other.id for other in steps.values() if step.id in other.blocked_by]
        facts = msgspec.to_builtins(step) | {"status": step.status, "blocks": blocks}
        return Result(msgspec.json.encode(facts).decode(), step.subject)


class TaskList(_ChecklistTool, frozen=True):
    """List the checklist."""

    async def run(self, call: Invocation) -> Result:
        steps = await call.workspace.feature(Checklist).read()
        return Result(listing(steps), counted(len(steps), "task"))


class Todo(Struct, frozen=True, rename="camel"):
    content: str
    status: StepStatus
    active_form: str = ""


class TodoWrite(_ChecklistTool, frozen=True):
    """Replace the checklist that the user sees. Use one for work of three or more steps."""

    todos: list[Todo]

    def edit(self, steps: Steps) -> str:
        steps.clear()
        for number, todo in enumerate(self.todos, 1):
            steps[str(number)] = Step(str(number), todo.content, todo.status, "", todo.active_form)
        done = sum(todo.status == "completed" for todo in self.todos)
        return f"{done} of {counted(len(steps), 'task')} done"


_TASK_TOOLS = (TaskCreate, TaskUpdate, TaskGet, TaskList)
_NAMES = {tool.__name__ for tool in (*_TASK_TOOLS, TodoWrite)}


class ChecklistTools(Feature):
    def tools(self) -> Iterable[type[Tool]]:
        return (*_TASK_TOOLS, TodoWrite)

    def offers(self, tool: str) -> bool:
        if tool not in _NAMES:
            return True
        world, flags = self.session.world, self.session.main.launch.flags
        env, named = world.settings.env, _NAMES & {*(flags.tools or ()), *flags.allowed_tools}
        is_wanted = (
            bool(named) or flags.isolates_lazily or bool(_NEEDS_A_LIST.search(world.model.id))
        )
        uses_tasks = switch(env, "CLAUDE_CODE_ENABLE_TASKS", named != {"TodoWrite"})
        is_on = switch(env, "CLAUDE_CODE_ENABLE_TODO_TOOLS", is_wanted)
        return is_on and uses_tasks != (tool == "TodoWrite")
