"""Where the checklist is kept: in the log, and also in a file when sessions share it."""

import asyncio
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.files import editing_object, read_object
from roost.app.engine.feature import Feature
from roost.app.engine.state import Fold
from roost.app.protocol.checklist import Step
from roost.app.protocol.events import Status
from roost.app.protocol.records import Record
from roost.app.protocol.topics.tasks import ChecklistChanged
from roost.app.tools.errors import ToolError

Steps = dict[str, Step]
_MOST_STEPS = 200


class _Latest(Fold):
    steps: tuple[Step, ...] = ()

    def apply(self, record: Record) -> None:
        if isinstance(record, ChecklistChanged):
            self.steps = record.steps


class Checklist(Feature):
    main_only = True

    async def read(self) -> Steps:
        if path := self._shared:
            self._show(_steps_in(await asyncio.to_thread(read_object, path), path))
        return {step.id: step for step in self._steps}

    async def change(self, edit: Callable[[Steps], str]) -> str:
        """`edit` changes the steps in place, and says what it did."""

        def apply(before: Iterable[Step]) -> tuple[tuple[Step, ...], str]:
            report = edit(steps := {step.id: step for step in before})
            if len(steps) > _MOST_STEPS:
                raise ToolError(f"The list holds at most {_MOST_STEPS} tasks. Delete some.")
            return tuple(steps.values()), report

        def apply_to_file(path: Path) -> tuple[tuple[Step, ...], str]:
            with editing_object(path) as content:
                after, report = apply(_steps_in(content, path))
                content["tasks"] = msgspec.to_builtins(after)
            return after, report

        path = self._shared
        after, report = await asyncio.to_thread(apply_to_file, path) if path else apply(self._steps)
        self._show(after)
        return report

    async def briefing(self) -> Iterable[str]:
        steps = await self.read()
        return [f"Your task list so far:\n{listing(steps)}"] if steps else []

    async def before_request(self) -> None:
        await self.read()

    def describe(self, status: Status) -> Status:
        rows = tuple(
            (
                step.status,
                ((step.status == "in_progress" and step.active_form) or step.subject)[:200],
            )
            for step in self._steps
        )
        return replace(status, checklist=rows) if rows else status

    @property
    def _steps(self) -> tuple[Step, ...]:
        return self.session.history.fold(_Latest).steps

    @property
    def _shared(self) -> Path | None:
        world = self.session.world
        name = re.sub(r"[^\w-]", "-", world.settings.env.get("CLAUDE_CODE_TASK_LIST_ID", ""))
        return world.paths.checklists / name / "tasks.json" if name else None

    def _show(self, steps: tuple[Step, ...]) -> None:
        if steps != self._steps:
            self.session.record(ChecklistChanged(steps))


def listing(steps: Steps) -> str:
    def line(step: Step) -> str:
        blockers = [
            f"#{n}" for n in step.blocked_by if n in steps and steps[n].status != "completed"
        ]
        notes = (step.owner and f"owner: {step.owner}", blockers and f"after {' '.join(blockers)}")
        return f"#{step.id} [{step.status}] {step.subject}" + "".join(f" ({n})" for n in notes if n)

    return "\n".join(map(line, steps.values())) or "The list is empty."


def _steps_in(content: dict[str, object], path: Path) -> tuple[Step, ...]:
    try:
        return msgspec.convert(content.get("tasks", ()), tuple[Step, ...])
    except msgspec.ValidationError as error:
        raise RoostError(f"{path} is not a task list: {error}") from None
