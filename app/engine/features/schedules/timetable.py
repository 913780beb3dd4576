"""What the log says of schedules."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from roost.app.config.clock import local_time
from roost.app.engine.features.schedules.timing import FALLBACK_SECONDS
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.sleep import Sleep
from roost.app.protocol.topics import schedules as s
from roost.app.protocol.topics.stored import Copied

_LONGEST_FOR_HOOKS = 1000


class Timetable(Fold):
    def __init__(self) -> None:
        self.by_id: dict[str, s.Schedule] = {}
        self.requested: list[str] = []
        """The arguments of each `/loop` in this turn that is still to be started."""

    def __iter__(self) -> Iterator[s.Schedule]:
        return iter(list(self.by_id.values()))

    def apply(self, record: r.Record) -> None:
        match record:
            case r.Prompted(is_verbatim=False) if command := s.LOOP_COMMAND.match(record.text):
                self.requested.append(record.text[command.end() :].strip())
            case r.TurnEnded():
                self.requested = []
            case s.Scheduled(schedule):
                if schedule.is_loop and schedule.id not in self.by_id:
                    del self.requested[:1]
                self.by_id[schedule.id] = schedule
            case s.ScheduleFired() if fired := self.by_id.get(record.schedule):
                self.by_id[fired.id] = replace(fired, runs=fired.runs + 1, due=record.next_due)
            case s.Unscheduled():
                self.by_id.pop(record.schedule, None)
            case Copied():
                # The original goes on running them.
                self.by_id = {}

    @property
    def self_paced(self) -> s.Schedule | None:
        return next((schedule for schedule in self if not schedule.cron), None)

    @property
    def sleep(self) -> Sleep | None:
        if not self.by_id:
            return None
        return Sleep(
            min((schedule.due for schedule in self if schedule.due), default=None),
            sum(schedule.runs for schedule in self),
            any(schedule.is_recurring for schedule in self),
            any(schedule.is_loop for schedule in self),
        )


def crons_for_hooks(session: Session) -> list[dict[str, Any]]:
    env = session.world.settings.env
    return [_hook_entry(schedule, env) for schedule in session.history.fold(Timetable)]


def _hook_entry(schedule: s.Schedule, env: Mapping[str, str]) -> dict[str, Any]:
    at = local_time(schedule.due or time.time() + FALLBACK_SECONDS, env)
    cron = schedule.cron or f"{at.minute} {at.hour} {at.day} {at.month} *"
    prompt = schedule.prompt or "/loop"
    if (over := len(prompt) - _LONGEST_FOR_HOOKS) > 0:
        prompt = f"{prompt[:_LONGEST_FOR_HOOKS]}… [+{over} chars]"
    is_recurring = bool(schedule.cron) and schedule.is_recurring
    return {"id": schedule.id, "schedule": cron, "recurring": is_recurring, "prompt": prompt}
