"""What Edit and Write share: plan a change, show it, plan it again and save it."""

import asyncio
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from roost.app.config.env import switch
from roost.app.config.files import make_folders, remove_scratch, replace_file, stamp
from roost.app.config.secrets import MASK
from roost.app.permissions.effects import Writes
from roost.app.protocol.dialogs import Body, Diff
from roost.app.protocol.records import Seen
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.diffs import diff_of
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.textfile import TextFile
from roost.app.tools.workspace import Workspace, display, locate

# Two agents that edit one file at once would each save over the other's change.
_LOCKS = [threading.Lock() for _ in range(16)]


@dataclass(frozen=True)
class Plan:
    text: str
    report: str
    known_whole: bool
    """Whether the model knows every line of the file afterwards."""


class FileChange(Tool, frozen=True):
    file_path: str

    def plan(self, file: TextFile, seen: Seen | None, may_skip_reading: bool) -> Plan:
        raise NotImplementedError

    def response(self, file: TextFile) -> dict[str, object]:
        """What hooks are told besides the path and the file as it was."""
        return {}

    def subject(self, workspace: Workspace) -> str:
        return display(workspace, self.file_path)

    def effect(self, workspace: Workspace) -> Writes:
        return Writes.at(locate(workspace, self.file_path))

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        _, file, _, diff = await asyncio.to_thread(self._planner(workspace))
        return f"{'Edit' if file.stamp else 'Create'} {diff.path}?", (diff,)

    async def run(self, call: Invocation) -> Result:
        prepare, umask = self._planner(call.workspace), call.workspace.umask

        def save() -> Result:
            # Planned afresh: the file may have changed while the question waited.
            path, file, plan, diff = prepare()
            make_folders(path.parent, 0o777 & ~umask)
            with _LOCKS[hash(path) % len(_LOCKS)]:
                if stamp(path) != file.stamp:
                    raise ToolError(f"{path} is being changed by something else. Read it again.")
                replace_file(path, file.encode(plan.text), 0o666 & ~umask)
                saved = stamp(path)
            seen = saved and Seen(str(path), saved, plan.known_whole)
            original = file.text if file.stamp else None
            response = {"filePath": str(path), "originalFile": original, **self.response(file)}
            return Result(plan.report, diff=diff, seen=seen, response=response)

        return await asyncio.to_thread(save)

    async def rejoin(self, call: Invocation) -> None:
        """What is left of the attempt must not end up in a commit."""
        await asyncio.to_thread(remove_scratch, self.effect(call.workspace).target)

    def _planner(self, workspace: Workspace) -> Callable[[], tuple[Path, TextFile, Plan, Diff]]:
        """The session is asked here, on its loop. What this gives is for a thread."""
        path, name = self.effect(workspace).target, self.subject(workspace)
        seen, secrets = workspace.seen(path), workspace.secrets
        is_up_to_the_model = seen or not workspace.model.must_read_to_edit
        may_skip_reading = bool(is_up_to_the_model) and workspace.can_read_unasked(path)
        perforce = switch(workspace.env, "CLAUDE_CODE_PERFORCE_MODE")

        def prepare() -> tuple[Path, TextFile, Plan, Diff]:
            file = TextFile.load(path)
            # Replacing a file needs no right to write to it, so the check is ours to make.
            if file.stamp and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                advice = (
                    f"Run `p4 edit {name}` first."
                    if perforce
                    else "Ask the user before changing that."
                )
                raise ToolError(f"{name} is read-only. {advice}")
            plan = self.plan(file, seen, may_skip_reading)
            # Only a file that spells out the mask itself, and holds no key, may get more of it.
            is_quoted = MASK in file.text and not secrets.are_in(file.text)
            if plan.text.count(MASK) > file.text.count(MASK) and not is_quoted:
                raise ToolError(
                    f"{MASK} stands for a real key, which {name} would lack. "
                    "Edit around that value, or copy it with a command."
                )
            return path, file, plan, diff_of(name, file.text, plan.text)

        return prepare
