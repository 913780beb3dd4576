"""The tools that move a session into a worktree and out again."""

import os
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from roost.app.config.errors import RoostError
from roost.app.config.trust import trust_root
from roost.app.engine.features.worktrees import instructions
from roost.app.engine.features.worktrees.giving_up import give_up
from roost.app.engine.features.worktrees.laziness import isolate, must_isolate
from roost.app.engine.features.worktrees.placement import Placement
from roost.app.permissions.effects import Effect, Harmless, NeedsPerson
from roost.app.protocol.dialogs import Body, Code, Prose
from roost.app.repo import ownership
from roost.app.repo.work import work_in
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace, display, locate


class EnterWorktree(Tool, frozen=True):
    """Move this session into a git worktree of its own.

    Use it when the user asks for a worktree, or when you are told to before editing. Give a `name`
    or nothing for a new one, or the `path` of one that exists. A new one starts from a commit, so
    it lacks uncommitted changes.
    """

    is_rare: ClassVar[bool] = True

    name: Annotated[str, Meta(description="A few words joined by dashes")] = ""
    path: str = ""

    def subject(self, workspace: Workspace) -> str:
        return display(workspace, self.path) if self.path else self.name

    def effect(self, workspace: Workspace) -> Effect:
        if not self.path:
            return Harmless()
        ownership.refuse_network_path(self.path)
        placement = workspace.feature(Placement)
        main = trust_root(workspace.root)
        is_ours = self._target(workspace).parent == main / ".roost/worktrees"
        is_bypassed = placement.session.configured.mode == "bypassPermissions"
        return Harmless() if is_ours or is_bypassed else NeedsPerson()

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        if not self.path:
            return "Move this session to a new worktree?", ()
        consequence = Prose("It becomes the folder that the session may read, edit and run in.")
        return "Move this session?", (Code(str(self._target(workspace))), consequence)

    async def run(self, call: Invocation) -> Result:
        placement = call.workspace.feature(Placement)
        if self.name and self.path:
            raise ToolError("Give a name or a path, not both.")
        if self.path:
            target, launch = self._target(call.workspace), placement.session.launch
            placement.enter(await ownership.examine(target, placement.origin, launch))
        elif current := placement.binding.current:
            raise ToolError(f"You are already in {current.path}. Use ExitWorktree first.")
        elif must_isolate(placement.session):
            await isolate(placement.session, self.name)
        else:
            placement.enter(await placement.make(self.name, "asked"), in_same_folder=True)
        assert placement.entered
        worktree = placement.entered.worktree
        return Result(
            instructions.inside(placement.entered),
            worktree.branch or worktree.name,
            directory=placement.entered.directory,
        )

    def _target(self, workspace: Workspace) -> Path:
        return Path(os.path.realpath(locate(workspace, self.path)))


class ExitWorktree(Tool, frozen=True):
    """Leave the worktree, and keep or remove it.

    Use it only when the user asks. `remove` deletes the folder and its branch, and is refused if
    they hold work, unless the user has agreed to `discard_changes`.
    """

    is_rare: ClassVar[bool] = True

    action: Literal["keep", "remove"]
    discard_changes: bool = False

    def subject(self, workspace: Workspace) -> str:
        return self.action

    def effect(self, workspace: Workspace) -> Effect:
        return Harmless()

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        return f"Leave the worktree and {self.action} it?", (Code(str(workspace.root)),)

    async def run(self, call: Invocation) -> Result:
        placement = call.workspace.feature(Placement)
        if not (worktree := placement.binding.current):
            raise ToolError("This session is not in a worktree.")
        back = f"You now work in {placement.origin}."
        if self.action == "keep":
            placement.leave()
            return Result(f"{back} The worktree {worktree.path} stays as it is.", "kept")
        if worktree.maker != "user" and not self.discard_changes:
            if not worktree.git_folder:
                raise ToolError("Git cannot say what it holds. Ask the user about discard_changes.")
            if (work := await work_in(worktree, placement.session.launch)).is_at_risk:
                raise ToolError(
                    f"It has {work}. Keep it, or ask the user before you set discard_changes."
                )
        try:
            said = await give_up(placement.session)
        except RoostError as error:
            raise ToolError(f"{error} You still work there.") from None
        placement.session.notice("info", said)
        return Result(f"{back} {said}", "removed")
