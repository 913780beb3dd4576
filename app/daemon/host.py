"""The sessions that one process has loaded."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Protocol

from msgspec.structs import replace

from roost.app.config.background import allows_background
from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.config.paths import Paths
from roost.app.daemon.reading_ahead import ReadingAhead
from roost.app.daemon.sharing import check_flags, check_sharing, wants_a_restart
from roost.app.engine.driver import Driver
from roost.app.engine.features import FEATURES
from roost.app.engine.features.modes import keep_supervised
from roost.app.engine.footing import Footing
from roost.app.engine.gate import Gate
from roost.app.engine.history import History
from roost.app.engine.session import Session
from roost.app.engine.store import find_log
from roost.app.fleet.fleet import Fleet
from roost.app.fleet.remains import end_commands, free_worktrees
from roost.app.fleet.waking import deliver_saved_replies, end_lapsed_turn, locate_log
from roost.app.protocol.events import Stopped
from roost.app.protocol.records import TurnEnded
from roost.app.protocol.requests import Target
from roost.app.protocol.topics.fleet import Row

ASLEEP = Stopped("This session is asleep. Sending a prompt wakes it.")


class Holder(Protocol):
    """A client that has a session open."""

    pid: int | None


class Host:
    def __init__(self, paths: Paths) -> None:
        self.gate = Gate()
        self.fleet = Fleet(paths)
        self.reading_ahead = ReadingAhead()
        self.drivers: dict[str, Driver] = {}
        self.holders: defaultdict[str, set[Holder]] = defaultdict(set)
        self.last_used: dict[str, float] = {}
        self.requests: set[asyncio.Task[None]] = set()
        """Those of clients that have yet to be answered."""
        self.on_load: list[Callable[[Session], object]] = []
        self.on_change: Callable[[str, Launch | None], None] = lambda log, launch: None
        """Told the path of a log when its session is loaded or unloaded."""
        self.awaited: dict[str, asyncio.Event] = {}
        """Logs that the supervisor is about to restore. Clients must not jump its queue."""
        self._is_stopping = False
        self._orphans: set[str] = set()
        """Sessions whose terminal was lost, and with it the agent and display that they knew."""
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._chores: set[asyncio.Task[None]] = set()

    def driver(self, session: str) -> Driver:
        if session not in self.drivers:
            raise RoostError(f"Session {session} is not open.")
        return self.drivers[session]

    def session(self, id: str) -> Session:
        return self.driver(id).session

    def is_unused(self, session: str) -> bool:
        driver = self.drivers.get(session)
        return bool(driver and not self.holders[session] and not driver.is_busy)

    async def open(self, launch: Launch, target: Target, holder: Holder | None = None) -> Driver:
        """Load a session unless it is loaded."""
        path, is_new = await asyncio.to_thread(find_log, launch, target)
        await self._restored(str(path))
        had_row = self.fleet.roster.get(path.stem)
        async with self._locks[path.stem]:
            row = self.fleet.roster.get(path.stem)
            if had_row and not row and target.reconnect:
                raise RoostError("That session has just been deleted.")
            if not target.reconnect and self._gives_way(path.stem, launch):
                await self._end(path.stem, ASLEEP)
            if driver := self.drivers.get(path.stem):
                check_sharing(launch, driver.session)
                if not target.reconnect:
                    check_flags(launch.flags, driver.session.launch.flags)
                    self._apply_flags(driver.session, launch.flags)
                await deliver_saved_replies(driver, self.fleet.roster)
            else:
                if row and target.reconnect:
                    launch = await self.fleet.launch_for(row, launch)
                    path = await asyncio.to_thread(locate_log, row, launch)
                driver = await self._load(path, launch, is_new, by_user=not target.reconnect)
            if holder:
                self.holders[path.stem].add(holder)
                self._orphans.discard(path.stem)
                self.fleet.roster.update(path.stem, client_pid=holder.pid)
            self._note_use(path.stem)
        return driver

    async def restore(self, log: str, launch: Launch) -> Driver:
        """Take a session over from the last worker."""
        async with self._locks[(path := Path(log)).stem]:
            return self.drivers.get(path.stem) or await self._load(
                path, launch, may_be_new=True, by_user=False
            )

    async def abandon(self, log: str, launch: Launch, reason: str) -> None:
        """End the turn and the commands that an earlier worker left, without resuming them."""
        async with self._locks[(path := Path(log)).stem]:
            if path.stem in self.drivers:
                return
            history = await asyncio.to_thread(History, path, create=False)
            with history.closed_on_error():
                footing = await asyncio.to_thread(Footing.surveyed, launch, history.state)
                driver = Driver(Session(history, footing, self.gate, FEATURES), lambda: None)
                if history.state.turn_began:
                    driver.end_turn(TurnEnded("failed", reason))
            await driver.end()
            self.fleet.fail(path.stem, reason)
        self.on_change(log, None)

    async def release(self, session: str, holder: Holder, *, end: bool) -> None:
        """With `end`, the last holder to leave takes a foreground session's work with it."""
        if holder not in (holders := self.holders[session]):
            return
        holders.discard(holder)
        self._note_use(session)
        self.fleet.roster.update(session, client_pid=next((other.pid for other in holders), None))
        async with self._locks[session]:
            if holders or not (driver := self.drivers.get(session)):
                return
            if self._outlives_client(driver.session, end=end):
                if not self.fleet.roster.require(session).is_background:
                    self._orphans.add(session)
                self.fleet.send_to_background(driver.session)
                return
            await self._end(session, Stopped("This session has ended."))
            if driver.session.launch.interactive:
                await self.fleet.forget(session)

    @asynccontextmanager
    async def as_it_is(self, session: str) -> AsyncIterator[Driver | None]:
        """Nobody else loads or unloads the session until the block is over."""
        if row := self.fleet.roster.get(session):
            await self._restored(row.log)
        async with self._locks[session]:
            yield self.drivers.get(session)

    @asynccontextmanager
    async def stopped(self, row: Row, message: str) -> AsyncIterator[None]:
        """End a row's turn and commands, and keep it unloaded until the block is over."""
        async with self.as_it_is(row.session) as driver:
            self.fleet.mark_stopped(row.session)
            if not driver:
                await end_commands([row])
            await self._end(row.session, Stopped(message))
            await self.fleet.jobs.stop(row.id)
            yield

    async def unload(self, session: str, news: Stopped = ASLEEP) -> None:
        async with self.as_it_is(session):
            await self._end(session, news)

    async def shed(self, session: str, *, with_row: bool = False) -> None:
        """Unload a session, unless it has come into use."""
        async with self._locks[session]:
            if self.is_unused(session):
                await self._end(session, ASLEEP)
                if with_row:
                    await self.fleet.forget(session)

    async def stop(self) -> None:
        self._is_stopping = True
        for session, driver in self.drivers.items():
            if driver.is_busy:
                self.fleet.mark_stopped(session)
        for restored in self.awaited.values():
            restored.set()
        await asyncio.gather(
            *(self.unload(session, Stopped()) for session in list(self._locks)),
            *map(self.fleet.jobs.stop, list(self.fleet.jobs.running)),
        )
        await end_commands(rows := list(self.fleet.roster))
        await asyncio.to_thread(free_worktrees, rows)
        await self.fleet.roster.saved()

    def in_background(self, chore: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def done(task: asyncio.Task[None]) -> None:
            self._chores.discard(task)
            if not task.cancelled() and (error := task.exception()):
                logging.error("A background task failed", exc_info=error)

        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(done)
        return task

    async def _restored(self, log: str) -> None:
        if restored := self.awaited.get(log):
            await restored.wait()

    async def _load(self, path: Path, launch: Launch, may_be_new: bool, *, by_user: bool) -> Driver:
        if self._is_stopping:
            raise RoostError("The background service is stopping.")
        is_new, earlier = may_be_new and not path.exists(), await self.reading_ahead.take(path)
        history = await asyncio.to_thread(History, path, create=is_new, earlier=earlier)
        # Once started, a browser's session is like any other to a terminal.
        is_browsers_choice = launch.in_browser and (by_user or history.is_new)
        launch = replace(launch, in_browser=False) if launch.in_browser else launch
        with history.closed_on_error():
            footing = await asyncio.to_thread(Footing.surveyed, launch, history.state)
            await self.gate.steps.enter()
            row = self.fleet.roster.get(path.stem) if launch.interactive else None
            session = Session(history, footing, self.gate, FEATURES)
            session.is_attended = lambda: launch.interactive and bool(self.holders.get(session.id))
            driver = Driver(session, lambda: self._note_use(session.id))
            if by_user or history.is_new:
                self._apply_flags(session, launch.flags)
            if switch(session.world.settings.env, "CLAUDE_CODE_DISABLE_BG_EXIT_HANDOFF"):
                await session.world.jobs.end_all()
            for feature in session.features:
                await feature.preparing(by_user=by_user)
            if row and not by_user:
                end_lapsed_turn(driver, row)
            driver.resume(by_user=by_user)
            if is_browsers_choice:
                keep_supervised(session)
            if launch.interactive:
                self.fleet.admit(session)
        self.drivers[session.id] = driver
        self._note_use(session.id)
        self.on_change(session.log_path, session.launch)
        for listener in self.on_load:
            listener(session)
        session.lend_to(self.in_background(session.world.client.update_catalogue()))
        if row:
            await deliver_saved_replies(driver, self.fleet.roster)
        return driver

    async def _end(self, session: str, news: Stopped) -> None:
        if driver := self.drivers.pop(session, None):
            self.holders.pop(session, None)
            self._orphans.discard(session)
            try:
                await driver.end()
            finally:
                self.fleet.dismiss(session)
                self.last_used.pop(session, None)
                driver.session.live.publish(news)
                self.on_change(driver.session.log_path, None)
            if driver.session.history.is_temporary:
                await self.fleet.forget(session)

    def _gives_way(self, session: str, launch: Launch) -> bool:
        """Whether to load a resting session anew, with the flags and environment of `launch`."""
        return self.is_unused(session) and (
            session in self._orphans
            or wants_a_restart(launch, self.drivers[session].session.launch)
        )

    def _outlives_client(self, session: Session, *, end: bool) -> bool:
        row = self.fleet.roster.get(session.id)
        # A print-mode run never goes on without the command that started it.
        if not (row and session.launch.interactive):
            return False
        is_worth_keeping = session.state.has_prompt and allows_background(session.world.settings)
        return row.is_background or (is_worth_keeping and not end)

    def _apply_flags(self, session: Session, flags: Flags) -> None:
        session.configure(flags.model, flags.effort, flags.permission_mode)
        if flags.name is not None:
            # A script that names its session will look for exactly that name.
            is_scripted = flags.isolates_lazily or not session.launch.interactive
            self.fleet.name(session, flags.name, may_share=is_scripted)

    def _note_use(self, session: str) -> None:
        self.last_used[session] = time.monotonic()
