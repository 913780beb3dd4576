"""Holding a session's schedules, and waking it when one is due."""

import asyncio
import os
import time
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from roost.app.config.clock import local_time
from roost.app.config.env import switch
from roost.app.config.waiting import wait_at_most
from roost.app.engine.feature import Feature
from roost.app.engine.features.schedules.prompts import instructions
from roost.app.engine.features.schedules.timetable import Timetable
from roost.app.engine.features.schedules.timing import FALLBACK_SECONDS, LIFETIME_SECONDS, next_due
from roost.app.engine.session import Session
from roost.app.protocol.events import Status
from roost.app.protocol.records import Record, TurnEnded
from roost.app.protocol.sleep import Sleep
from roost.app.protocol.topics.schedules import Schedule, Scheduled, ScheduleFired, Unscheduled
from roost.app.tools.errors import ToolError

_MOST = 50
# Timers stand still while the machine sleeps, so the clock is read at least this often.
_LONGEST_WAIT = 60
# The user's queued prompts go first.
_SETTLING_SECONDS = 0.25


class Schedules(Feature):
    main_only = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.timetable = session.history.fold(Timetable)
        self._changed = asyncio.Event()
        self._keeper: asyncio.Task[None] | None = None

    @property
    def is_on(self) -> bool:
        return not switch(self.session.world.settings.env, "CLAUDE_CODE_DISABLE_CRON")

    @property
    def sleep(self) -> Sleep | None:
        return self.timetable.sleep if self._is_live else None

    def local(self, moment: float) -> datetime:
        return local_time(moment, self.session.world.settings.env)

    def require_room(self) -> None:
        if not self.is_on:
            raise ToolError("Schedules are turned off by CLAUDE_CODE_DISABLE_CRON.")
        if len(self.timetable.by_id) >= _MOST:
            raise ToolError(f"A session holds at most {_MOST} schedules. Cancel one first.")

    def add(self, prompt: str, cron: str = "", due: float | None = None, **traits: Any) -> Schedule:
        self.require_room()
        schedule = Schedule(os.urandom(4).hex(), prompt, time.time(), due, cron, **traits)
        if cron:
            schedule = replace(schedule, due=self._next_due(schedule))
        elif other := self.timetable.self_paced:
            # ScheduleWakeup names no schedule, so there can be only one.
            self._end(other, "was replaced")
        self.session.record(Scheduled(schedule))
        if not self.session.launch.interactive:
            resume = f"roost -r {self.session.id}"
            self.session.live.advise(f"Schedules do not run in print mode. Start them: {resume}")
        return schedule

    def opened(self, *, by_user: bool) -> None:
        now = time.time()
        for schedule in self.timetable:
            if schedule.is_recurring and _has_expired(schedule):
                self._end(schedule, "expired after seven days")
            elif by_user and not schedule.is_recurring and (schedule.due or now) < now:
                self._end(schedule, "was missed while the session was closed")
        self._rouse()

    def recorded(self, record: Record) -> None:
        if isinstance(record, (Scheduled, Unscheduled, TurnEnded)):
            self._rouse()

    def describe(self, status: Status) -> Status:
        return replace(status, sleep=sleep) if (sleep := self.sleep) else status

    async def closing(self) -> None:
        if self._keeper:
            self._keeper.cancel()

    @property
    def _is_live(self) -> bool:
        return bool(self.timetable.by_id) and self.session.launch.interactive and self.is_on

    def _rouse(self) -> None:
        self._changed.set()
        if self._is_live and (not self._keeper or self._keeper.done()):
            self._keeper = self.session.chores.start(self._keep_time(), busy=True)

    async def _keep_time(self) -> None:
        while self._is_live:
            await asyncio.sleep(_SETTLING_SECONDS)
            self._changed.clear()
            wait: float = _LONGEST_WAIT
            if not self.session.state.turn_began:
                await self._attend()
                waits = (each.due - time.time() for each in self.timetable if each.due)
                wait = min([wait, *waits])
            await wait_at_most(wait, self._changed.wait())

    async def _attend(self) -> None:
        """One fires at a time, and has its turn to itself."""
        if (paced := self.timetable.self_paced) and not paced.due:
            self._fall_back(paced)
        due = (each for each in self.timetable if each.due and each.due <= time.time())
        if schedule := min(due, key=lambda each: each.due or 0, default=None):
            text = await instructions(self.session, schedule)
            if schedule is self.timetable.by_id.get(schedule.id):
                self._fire(schedule, text)

    def _fall_back(self, schedule: Schedule) -> None:
        if schedule.is_last_chance:
            self._end(schedule, "has ended, as the agent twice chose no time for it")
        else:
            due = time.time() + FALLBACK_SECONDS
            self.session.record(Scheduled(replace(schedule, due=due, is_last_chance=True)))

    def _fire(self, schedule: Schedule, text: str) -> None:
        session = self.session
        if session.state.turn_began:
            return
        session.notice("info", f"Scheduled run {schedule.runs + 1}: {schedule.subject}")
        if not schedule.is_recurring:
            session.record(Unscheduled(schedule.id))
        elif _has_expired(schedule):
            self._end(schedule, "is seven days old, so this run is its last")
        else:
            due = self._next_due(schedule) if schedule.cron else None
            session.record(ScheduleFired(schedule.id, due))
        # Never as a prompt: auto mode would take the model's own words for the user's consent.
        session.wake(text)

    def _next_due(self, schedule: Schedule) -> float:
        now = self.local(time.time())
        return next_due(schedule.cron, schedule.id, now, is_recurring=schedule.is_recurring)

    def _end(self, schedule: Schedule, how: str) -> None:
        self.session.record(Unscheduled(schedule.id))
        self.session.notice("info", f"A schedule {how}: {schedule.subject}")


def _has_expired(schedule: Schedule) -> bool:
    return time.time() - schedule.created >= LIFETIME_SECONDS
