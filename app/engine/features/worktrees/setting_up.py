"""Running `worktree.setup` in a new worktree, while the model starts to read."""

import asyncio
from pathlib import Path

from roost.app.engine.commands import run_to_end
from roost.app.engine.feature import Feature
from roost.app.engine.state import PendingCall
from roost.app.protocol.records import Queued, Record
from roost.app.protocol.topics.worktrees import WorktreeEntered
from roost.app.repo.ownership import is_first_use
from roost.app.tools.base import Tool


class SettingUp(Feature):
    _task: asyncio.Task[None] | None = None

    def recorded(self, record: Record) -> None:
        if not isinstance(record, WorktreeEntered) or not is_first_use(record.worktree):
            return
        session, worktree = self.session, record.worktree
        if not (command := session.world.settings.values.worktree.setup):
            return
        if worktree.is_pull_request:
            session.notice("info", "worktree.setup was not run: it would run a stranger's code.")
        else:
            self._task = session.chores.start(self._run(command, Path(worktree.path)), busy=True)

    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        if self._task and not self._task.done() and not tool.read_only:
            self.session.live.doing("Waiting for worktree.setup")
            await asyncio.wait([self._task])

    async def _run(self, command: str, directory: Path) -> None:
        if failure := await run_to_end(self.session, "worktree.setup", command, directory):
            self.session.notice("warning", failure)
            self.session.record(Queued(failure, "reminder"))
