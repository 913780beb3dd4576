"""Plan mode: the model investigates and writes a plan, and nothing changes until it is approved."""

import asyncio
from pathlib import Path
from typing import Any, ClassVar

from msgspec import field

from roost.app.config.files import make_private_folder, replace_file
from roost.app.config.launch import Mode
from roost.app.config.modes import objection_to
from roost.app.engine.approving.consent import Approval, declined
from roost.app.engine.feature import Feature
from roost.app.engine.state import Fold, PendingCall
from roost.app.extensions.documents import read_text
from roost.app.permissions.effects import NeedsPerson
from roost.app.protocol import records as r
from roost.app.protocol.dialogs import Answer, Choice, Dialog, markdown_to_approve
from roost.app.protocol.topics.permissions import PlanningExplained
from roost.app.tools.base import BookkeepingTool, Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

_PLANNING = """\
Plan mode is on. Do not edit files or run anything that changes the system, whatever else you have \
been told: read, search and ask. Write your plan in Markdown to {file}, the one file that you may \
write. Say what will change, in which files, and how you will check it. Then call ExitPlanMode \
with the input {{}} to have the user approve it. If they only asked a question, just answer it."""
_PLANNING_BELOW = "Plan mode is on. Investigate and report, but change nothing."
_WORKING = "Plan mode is over. You may make changes again."


class Planning(Fold):
    def __init__(self) -> None:
        self.is_explained = False
        self.mode_before: Mode = "default"

    def apply(self, record: r.Record) -> None:
        match record:
            case r.Configured() if record.mode != "plan":
                self.mode_before = record.mode
            case PlanningExplained():
                self.is_explained = record.is_on
            case r.Compacted():
                self.is_explained = False


class EnterPlanMode(BookkeepingTool, frozen=True):
    """Switch to plan mode, when a task is large or open enough that the user should agree first."""

    async def run(self, call: Invocation) -> Result:
        session = call.workspace.feature(PlanMode).session
        if not session.launch.can_ask or session.configured.mode == "dontAsk":
            raise ToolError("Nobody could approve a plan in this session. Go on without one.")
        session.configure(mode="plan")
        return Result("Plan mode is on.", "plan mode on")


class ExitPlanMode(Tool, frozen=True):
    """In plan mode, ask the user to approve the plan that you have written to the plan file."""

    is_rare: ClassVar[bool] = True

    plan: str = ""
    plan_file_path: str = field(default="", name="planFilePath")

    @classmethod
    def definition(cls) -> dict[str, Any]:
        """Its fields are filled in from the file, for hooks."""
        return super().definition() | {"input_schema": {"type": "object", "properties": {}}}

    def subject(self, workspace: Workspace) -> str:
        return ""

    def effect(self, workspace: Workspace) -> NeedsPerson:
        return NeedsPerson()

    async def run(self, call: Invocation) -> Result:
        feature = call.workspace.feature(PlanMode)
        # A hook approved it, rather than the user with a choice of mode.
        if feature.session.configured.mode == "plan":
            feature.session.configure(mode="default")
        plan = await asyncio.to_thread(feature.read)
        return Result(f"The user approved this plan. Carry it out.\n\n{plan}", "approved")


class PlanMode(Feature):
    def tools(self) -> tuple[type[Tool], ...]:
        return () if self.session.parent else (EnterPlanMode, ExitPlanMode)

    @property
    def file(self) -> Path:
        file = self.session.world.policy.places.plan_file
        assert file
        return file

    def read(self) -> str:
        return read_text(self.file).strip() if self.file.is_file() else ""

    async def before_request(self) -> None:
        session = self.session
        is_on = session.world.policy.mode == "plan"
        if is_on != session.history.fold(Planning).is_explained:
            planning = _PLANNING_BELOW if session.parent else _PLANNING.format(file=self.file)
            session.record(r.Reminded(planning if is_on else _WORKING))
            session.record(PlanningExplained(is_on))

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        if not isinstance(tool, ExitPlanMode):
            return tool
        if self.session.configured.mode != "plan":
            raise ToolError("Plan mode is not on, so there is nothing to approve. Go ahead.")
        if tool.plan.strip():
            make_private_folder(self.file.parent)
            await asyncio.to_thread(replace_file, self.file, tool.plan.encode())
        if not (plan := await asyncio.to_thread(self.read)):
            raise ToolError(f"There is no plan yet. Write it to {self.file} first.")
        call.input = {"plan": plan, "planFilePath": str(self.file)}
        return ExitPlanMode.parse(call.input)

    async def ask_user(self, call: PendingCall, tool: Tool) -> Approval | None:
        if not isinstance(tool, ExitPlanMode):
            return None
        modes = self._modes_to_offer()
        choices = (
            *(Choice(mode, label, takes_comment=True) for mode, label in modes.items()),
            Choice("no", "No, keep planning", "confirm:no", takes_comment=True),
        )
        while True:
            plan = await asyncio.to_thread(self.read)
            answer = await self._ask(call, plan, choices)
            if answer and answer.choice == "no":
                return declined(answer, "this plan")
            mode = next((mode for mode in modes if answer and mode == answer.choice), None)
            # What is approved must be what was shown.
            if answer and mode and plan == await asyncio.to_thread(self.read):
                self.session.configure(mode=mode)
                return Approval(comment=answer.comment.strip())

    async def _ask(
        self, call: PendingCall, plan: str, choices: tuple[Choice, ...]
    ) -> Answer | None:
        """None once the plan has been edited."""
        body = (markdown_to_approve(plan),)
        dialog = Dialog("Go ahead with this plan?", body, choices, "no", file=str(self.file))
        return await self.session.questions.ask(dialog, call.id, lambda: self.read() != plan)

    def _modes_to_offer(self) -> dict[Mode, str]:
        session = self.session

        def is_usable(mode: Mode) -> bool:
            return not objection_to(mode, session.launch, session.world.settings.values)

        modes: dict[Mode, str] = {"acceptEdits": "Yes, auto-accept edits"}
        if is_usable("auto"):
            modes = {"auto": "Yes, and use auto mode"}
        was_bypassing = session.history.fold(Planning).mode_before == "bypassPermissions"
        if was_bypassing and is_usable("bypassPermissions"):
            modes["bypassPermissions"] = "Yes, and bypass permissions"
        return modes | {"default": "Yes, manually approve edits"}
