"""Prompts that a session is given again later."""

import re

from msgspec import Struct

from roost.app.protocol.records import Record
from roost.app.protocol.requests import Request

LOOP_COMMAND = re.compile(r"/loop(?:\s+|$)")


class Schedule(Struct, frozen=True, omit_defaults=True):
    id: str
    prompt: str
    """Empty for the default, which is read afresh each time."""
    created: float
    due: float | None
    """None while the model has yet to choose."""
    cron: str = ""
    """Empty if the model sets the pace."""
    is_recurring: bool = True
    is_loop: bool = False
    """The user started it with `/loop`."""
    is_last_chance: bool = False
    """The model chose no time for this run. If it chooses none for the next, the loop ends."""
    runs: int = 0

    @property
    def subject(self) -> str:
        return " ".join(self.prompt.split())[:200] or "the default prompt"


class Scheduled(Record, tag="schedule.set"):
    """It takes the place of any with the same id."""

    schedule: Schedule


class ScheduleFired(Record, tag="schedule.fired"):
    schedule: str
    next_due: float | None


class Unscheduled(Record, tag="schedule.ended"):
    schedule: str


class ListSchedules(Request[list[Schedule]], tag="schedules.list"):
    session: str


class CancelSchedules(Request[None], tag="schedules.cancel"):
    session: str
    schedule: str = ""
    """By default, every `/loop`."""
