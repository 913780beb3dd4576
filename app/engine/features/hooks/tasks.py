"""The hooks that may refuse a change to the checklist."""

from roost.app.engine.feature import Feature
from roost.app.engine.features.checklist.keeping import Checklist
from roost.app.engine.features.checklist.tools import TaskCreate, TaskUpdate
from roost.app.engine.features.hooks.lifecycle import stop_if_told
from roost.app.engine.state import PendingCall
from roost.app.tools.base import Tool
from roost.app.tools.errors import ToolError


class TaskHooks(Feature):
    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        session = self.session
        event = "TaskCreated" if isinstance(tool, TaskCreate) else "TaskCompleted"
        if not (isinstance(tool, (TaskCreate, TaskUpdate)) and session.hooks.wants(event)):
            return
        before = await session.world.feature(Checklist).read()
        tool.edit(after := dict(before))
        for step in after.values():
            old = before.get(step.id)
            if old and (old.status == "completed" or step.status != "completed"):
                continue
            outcome = await session.hooks.fire(
                event, task_id=step.id, task_subject=step.subject, task_description=step.description
            )
            stop_if_told(session, outcome.stop)
            if outcome.blocks:
                raise ToolError(f"A hook refused this: {outcome.block}")
