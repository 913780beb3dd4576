"""The model's tools for schedules."""

import time
from typing import Annotated, ClassVar

from msgspec import Meta, field
from msgspec.structs import replace

from roost.app.engine.feature import Feature
from roost.app.engine.features.schedules.keeping import Schedules
from roost.app.permissions.effects import Delegates, Harmless
from roost.app.protocol.text import counted
from roost.app.protocol.topics.schedules import LOOP_COMMAND, Schedule, Scheduled, Unscheduled
from roost.app.tools.base import BookkeepingTool, Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.workspace import Workspace

_SHORTEST_DELAY, _LONGEST_DELAY = 60, 3600


class CronCreate(BookkeepingTool, frozen=True):
    """Schedule a prompt.

    It is given to you between turns, while this session is loaded. A recurring one may be up to
    half its interval late, 30 minutes at most, and ends after seven days.
    """

    cron: Annotated[str, Meta(description="minute hour day month weekday, in local time")]
    prompt: Annotated[str, Meta(pattern=r"\S")]
    recurring: Annotated[bool, Meta(description="false to run it once; default true")] = True
    durable: Annotated[bool, Meta(description="Not available: it stays with the session")] = False

    def subject(self, workspace: Workspace) -> str:
        return f"{self.cron} {self.prompt}"

    def effect(self, workspace: Workspace) -> Delegates:
        return Delegates()

    async def run(self, call: Invocation) -> Result:
        schedules = call.workspace.feature(Schedules)
        # An empty expression would mean that the model sets the pace.
        made = schedules.add(self.prompt, self.cron.strip() or "-", is_recurring=self.recurring)
        text = f"Scheduled {made.id}. It runs {_when(schedules, made)}."
        if self.durable:
            text += " It is not durable: it comes back with this session, but in no other."
        response = {"id": made.id, "recurring": self.recurring, "durable": False}
        return Result(text, _when(schedules, made), response=response)


class CronDelete(BookkeepingTool, frozen=True):
    """Cancel a schedule."""

    id: str

    def subject(self, workspace: Workspace) -> str:
        return self.id

    async def run(self, call: Invocation) -> Result:
        schedules = call.workspace.feature(Schedules)
        if self.id not in schedules.timetable.by_id:
            raise ToolError(f"There is no schedule {self.id}. CronList gives their ids.")
        schedules.session.record(Unscheduled(self.id))
        return Result(f"Cancelled {self.id}.", "cancelled", response={"id": self.id})


class CronList(BookkeepingTool, frozen=True):
    """List schedules, and tell the time."""

    read_only: ClassVar[bool] = True

    async def run(self, call: Invocation) -> Result:
        schedules = call.workspace.feature(Schedules)
        lines = [
            f"{each.id} ({each.cron or 'self-paced'}, "
            f"{'recurring' if each.is_recurring else 'once'}) runs {_when(schedules, each)}: "
            f"{each.prompt or each.subject}"
            for each in schedules.timetable
        ]
        count, now = counted(len(lines), "schedule"), schedules.local(time.time())
        return Result("\n".join([f"It is {now:%a %F %H:%M %Z}. {count}.", *lines]), count)


class ScheduleWakeup(BookkeepingTool, frozen=True):
    """Time or end a self-paced /loop.

    Wait briefly while something is about to change, and longer when all is quiet. Outside a loop
    it wakes you once, with the prompt.
    """

    delay: Annotated[float | None, Meta(description="60 to 3600")] = field(
        default=None, name="delaySeconds"
    )
    reason: Annotated[str, Meta(description="Shown to the user")] = ""
    prompt: Annotated[str, Meta(description="Leave it out to repeat the loop's own")] = ""
    stop: bool = False

    def subject(self, workspace: Workspace) -> str:
        return self.reason

    def effect(self, workspace: Workspace) -> Harmless:
        return Delegates() if self.prompt else Harmless()

    async def run(self, call: Invocation) -> Result:
        schedules = call.workspace.feature(Schedules)
        paced, prompt = schedules.timetable.self_paced, self.prompt.strip()
        if self.stop:
            if not paced:
                raise ToolError("No self-paced loop is running. CronDelete cancels other kinds.")
            schedules.session.record(Unscheduled(paced.id))
            return Result("The loop has ended.", "loop ended")
        if self.delay is None or not (paced or prompt):
            raise ToolError("Give delaySeconds and, outside a loop, a prompt; or stop: true.")
        delay = min(_LONGEST_DELAY, max(_SHORTEST_DELAY, self.delay))
        due = time.time() + delay
        if paced:
            prompt = paced.prompt if not prompt or LOOP_COMMAND.match(prompt) else prompt
            timed = replace(paced, prompt=prompt, due=due, is_last_chance=False)
            schedules.session.record(Scheduled(timed))
        else:
            schedules.add(prompt, due=due, is_recurring=False)
        when = f"in {delay / 60:.0f} min"
        return Result(f"You will be woken {when}. End your turn.", when)


_TOOLS = (CronCreate, CronDelete, CronList, ScheduleWakeup)
_NAMES = {tool.__name__ for tool in _TOOLS}


class ScheduleTools(Feature):
    main_only = True

    def tools(self) -> tuple[type[Tool], ...]:
        return _TOOLS

    def offers(self, tool: str) -> bool:
        return tool not in _NAMES or self.session.world.feature(Schedules).is_on


def _when(schedules: Schedules, schedule: Schedule) -> str:
    return f"at {schedules.local(schedule.due):%a %F %H:%M}" if schedule.due else "when you choose"
