"""What Edit and Write share: plan a change, show it, plan it again and save it."""

import asyncio
import threading
from functools import partial

from roost.app.config.env import switch
from roost.app.config.files import make_folders, read_file, remove_scratch, replace_file, stamp
from roost.app.permissions.effects import Writes
from roost.app.protocol.dialogs import Body
from roost.app.protocol.records import Seen
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.drafting import Draft, Drafter, Plan
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.textfile import LARGEST_EDIT, TextFile
from roost.app.tools.workspace import Workspace, display, locate

# Two agents that edit one file at once would each save over the other's change.
_LOCKS = [threading.Lock() for _ in range(16)]


class FileChange(Tool, frozen=True):
    file_path: str

    def plan(self, file: TextFile, seen: Seen | None, may_skip_reading: bool) -> Plan:
        raise NotImplementedError

    def response(self, *, is_new: bool) -> dict[str, object]:
        """What hooks are told besides the path and the file as it was."""
        return {}

    def subject(self, workspace: Workspace) -> str:
        return display(workspace, self.file_path)

    def effect(self, workspace: Workspace) -> Writes:
        return Writes.at(locate(workspace, self.file_path))

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        draft = await self._drafter(workspace).draft_for(lambda draft: draft, asyncio.Event())
        return f"{'Edit' if draft.stamp else 'Create'} {draft.diff.path}?", (draft.diff,)

    async def run(self, call: Invocation) -> Result:
        # Planned afresh: the file may have changed while the question waited.
        drafter, umask = self._drafter(call.workspace), call.workspace.umask
        path = drafter.path

        def save(draft: Draft) -> Result:
            make_folders(path.parent, 0o777 & ~umask)
            with _LOCKS[hash(path) % len(_LOCKS)]:
                original = read_file(path, LARGEST_EDIT) if draft.stamp else None
                if stamp(path) != draft.stamp:
                    raise ToolError(f"{path} is being changed by something else. Read it again.")
                replace_file(path, draft.content, 0o666 & ~umask)
                saved = stamp(path)
            seen = saved and Seen(str(path), saved, draft.known_whole)
            response = {"filePath": str(path), **self.response(is_new=not draft.stamp)}
            return Result(
                draft.report, diff=draft.diff, original=original, seen=seen, response=response
            )

        return await drafter.draft_for(save, call.abandoned)

    async def rejoin(self, call: Invocation) -> None:
        """What is left of the attempt must not end up in a commit."""
        await asyncio.to_thread(remove_scratch, self.effect(call.workspace).target)

    def _drafter(self, workspace: Workspace) -> Drafter:
        path = self.effect(workspace).target
        seen = workspace.seen(path)
        is_up_to_the_model = seen or not workspace.model.must_read_to_edit
        may_skip_reading = bool(is_up_to_the_model) and workspace.can_read_unasked(path)
        plan = partial(self.plan, seen=seen, may_skip_reading=may_skip_reading)
        is_in_perforce = switch(workspace.env, "CLAUDE_CODE_PERFORCE_MODE")
        return Drafter(path, self.subject(workspace), plan, workspace.secrets, is_in_perforce)
