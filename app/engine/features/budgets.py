"""Keeping account of what a session spends, and pausing it at a cap."""

import asyncio
import math
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, NamedTuple

from roost.app.config.clock import local_time
from roost.app.config.errors import RoostError
from roost.app.config.trust import trust_root
from roost.app.config.units import dollars_label
from roost.app.engine.feature import Feature, StopTurn
from roost.app.engine.questions import Questions
from roost.app.engine.session import Session
from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.spending import Charge, Day
from roost.app.protocol.topics.costs import CapRaised
from roost.app.protocol.topics.stored import Copied

# Midnight, an edited setting or another engine's user can each make a question moot.
_RECHECK_SECONDS = 10
_days: dict[tuple[Path, object], Day] = {}


def today(session: Session) -> Day:
    """Sessions share one, so that each line of it is read once."""
    world = session.world
    day = local_time(time.time(), world.settings.env).date()
    if (key := (world.paths.spend, day)) not in _days:
        _days[key] = Day(world.paths, day)
    return _days[key]


@lru_cache(maxsize=256)
def _project_of(directory: str) -> str:
    return str(trust_root(Path(directory)))


class Accounting(Feature):
    # A subagent's spending is recorded in its parent's log too.
    main_only = True

    def recorded(self, record: r.Record) -> None:
        if not (isinstance(record, (r.Replied, r.Spent)) and record.spend.usage.sent):
            return
        session = self.session
        project = "" if session.history.is_temporary else _project_of(session.launch.directory)
        try:
            today(session).add(Charge(project, record.model, record.spend))
        except OSError as error:
            session.live.advise(f"Spending is missing from `roost usage` and daily caps: {error}")


class _Allowance(Fold):
    def __init__(self) -> None:
        self.dollars = 0.0

    def apply(self, record: r.Record) -> None:
        if isinstance(record, CapRaised):
            self.dollars = math.inf if record.dollars is None else record.dollars
        elif isinstance(record, Copied):
            self.dollars = 0


class _Overrun(NamedTuple):
    setting: str
    span: str
    step: float
    spent: float
    raise_to: Callable[[float], object]

    @property
    def news(self) -> str:
        return f"Spending {self.span} has reached its cap ({self.setting})."

    @property
    def dialog(self) -> Dialog:
        return Dialog(
            f"{dollars_label(self.spent)} spent {self.span}. Go on?",
            (Prose(f"{self.news} The session is paused, and nothing is lost."),),
            (
                Choice("more", f"Yes, for another {dollars_label(self.step)}", "confirm:yes"),
                Choice("unlimited", f"Yes, with no cap {self.span}"),
                Choice("no", "No, end this turn", "confirm:no"),
            ),
            "no",
        )


class Caps(Feature):
    _paused: ClassVar[list[Questions]] = []

    async def before_request(self) -> None:
        main = self.session.main
        if not any(main.world.settings.values.budget.caps):
            return
        if (model := self.session.world.model).price is None:
            main.live.advise(f"Caps do not count {model.id}. Set its price under `models`.")
        while overrun := self._overrun():
            if not main.launch.interactive:
                raise RoostError(f"{overrun.news} Raise it, or go on with `roost -r {main.id}`.")
            await self._ask(overrun)

    def _overrun(self) -> _Overrun | None:
        main = self.session.main
        per_session, per_day = main.world.settings.values.budget.caps
        spent = sum(spend.cost or 0 for spend in main.state.spend.values())
        if per_session and spent >= max(per_session, main.history.fold(_Allowance).dollars):
            return _Overrun("budget.sessionUsd", "in this session", per_session, spent, self._allow)
        if per_day and (spent := (day := today(main)).cost()) >= max(per_day, day.raised_cap()):
            return _Overrun("budget.dailyUsd", "today", per_day, spent, day.raise_cap)
        return None

    def _allow(self, dollars: float) -> None:
        self.session.main.record(CapRaised(dollars if math.isfinite(dollars) else None))

    async def _ask(self, overrun: _Overrun) -> None:
        def is_moot() -> bool:
            self.session.world.reload_settings()
            return not (now := self._overrun()) or now.setting != overrun.setting

        main = self.session.main
        rechecking = main.chores.start(self._recheck())
        self._paused.append(main.questions)
        try:
            answer = await main.questions.ask(overrun.dialog, None, is_moot)
        finally:
            self._paused.remove(main.questions)
            rechecking.cancel()
        if answer and answer.choice == "no":
            raise StopTurn(r.TurnEnded("interrupted", overrun.news))
        if answer and (now := self._overrun()) and now.setting == overrun.setting:
            now.raise_to(now.spent + now.step if answer.choice == "more" else math.inf)
            for questions in self._paused:
                questions.reconsider()

    async def _recheck(self) -> None:
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            self.session.main.questions.reconsider()
