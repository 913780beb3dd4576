from typing import Annotated, ClassVar

from msgspec import Meta

from roost.app.config.waiting import wait_at_most
from roost.app.permissions.effects import Harmless
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace


class TaskStop(Tool, frozen=True):
    """Stop a background command, monitor or agent."""

    is_rare: ClassVar[bool] = True

    task_id: str = ""
    shell_id: Annotated[str, Meta(description="Another name for task_id")] = ""

    def subject(self, workspace: Workspace) -> str:
        return self.task_id or self.shell_id

    def effect(self, workspace: Workspace) -> Harmless:
        if not self.subject(workspace):
            raise ToolError("Give the task_id.")
        return Harmless()

    async def run(self, call: Invocation) -> Result:
        task = await call.workspace.tasks.stop(self.subject(call.workspace))
        return Result(f"Stopped task {task.id} ({task.description}).", task.description)


class TaskOutput(Tool, frozen=True):
    """Wait for a background task, and get its state and latest output."""

    is_rare: ClassVar[bool] = True
    read_only: ClassVar[bool] = True
    # It only waits, so it need not hold up an upgrade.
    outlives_worker: ClassVar[bool] = True

    task_id: str
    block: Annotated[bool, Meta(description="Wait until it ends; default true")] = True
    timeout: Annotated[int, Meta(ge=0, le=600_000, description="Milliseconds to wait")] = 30_000

    def subject(self, workspace: Workspace) -> str:
        return self.task_id

    def effect(self, workspace: Workspace) -> Harmless:
        return Harmless()

    async def run(self, call: Invocation) -> Result:
        task = call.workspace.tasks.find(self.task_id)
        await wait_at_most(self.timeout / 1000 * self.block, task.ended.wait())
        state = task.outcome or "is still running"
        where = f" All of its output is in {task.output_file}" if task.output_file else ""
        return Result(f"Task {task.id} {state}.{where}\n{task.output()}".rstrip(), state)
