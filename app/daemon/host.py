"""The sessions that one process has loaded."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any

from msgspec.structs import fields

from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.engine.driver import Driver
from roost.app.engine.features import FEATURES
from roost.app.engine.gate import Gate
from roost.app.engine.history import History
from roost.app.engine.session import Session
from roost.app.engine.store import find_log
from roost.app.protocol.events import Stopped
from roost.app.protocol.records import TurnEnded
from roost.app.protocol.requests import Target

_CHANGEABLE_FLAGS = ("model", "effort", "permission_mode")


class Host:
    def __init__(self) -> None:
        self.gate = Gate()
        self.drivers: dict[str, Driver] = {}
        self.on_change: Callable[[str, Launch | None], None] = lambda log, launch: None
        """Told the path of a log when its session is loaded or unloaded."""
        self.awaited: dict[str, asyncio.Event] = {}
        """Logs that the supervisor is about to restore. Clients must not jump its queue."""
        self.last_unloaded = time.monotonic()
        self._holders: dict[str, set[object]] = {}
        self._locks: dict[str, asyncio.Lock] = {}
        self._chores: set[asyncio.Task[None]] = set()

    def driver(self, session: str) -> Driver:
        if session not in self.drivers:
            raise RoostError(f"Session {session} is not open.")
        return self.drivers[session]

    async def open(self, launch: Launch, target: Target, holder: object | None) -> Driver:
        """Load a session unless it is loaded. It stays while it is busy or has a holder."""
        path, is_new = await asyncio.to_thread(find_log, launch, target)
        if holder and (restored := self.awaited.get(str(path))):
            await restored.wait()
        async with self._locks.setdefault(path.stem, asyncio.Lock()):
            if driver := self.drivers.get(path.stem):
                _check_sharing(launch, driver.session)
                if not target.reconnect:
                    _check_flags(launch.flags, driver.session.launch.flags)
                    _apply_flags(driver.session, launch.flags)
            else:
                history = await asyncio.to_thread(
                    History, path, create=is_new and not path.exists()
                )
                driver = self._load(history, launch, by_user=not target.reconnect)
            self._holders.setdefault(path.stem, set()).update([holder] if holder else ())
        self._unload_if_unused(path.stem)
        return driver

    async def abandon(self, launch: Launch, target: Target, reason: str) -> None:
        """End the turn and the commands that an earlier worker left, without resuming them."""
        path, _ = await asyncio.to_thread(find_log, launch, target)
        async with self._locks.setdefault(path.stem, asyncio.Lock()):
            if path.stem in self.drivers:
                return
            history = await asyncio.to_thread(History, path, create=False)
            with history.closed_on_error():
                driver = Driver(Session(history, launch, self.gate, FEATURES), lambda: None)
                if history.state.turn_began:
                    driver.end_turn(TurnEnded("failed", reason))
            await driver.end()
        self.on_change(str(path), None)

    def _load(self, history: History, launch: Launch, *, by_user: bool) -> Driver:
        with history.closed_on_error():
            session = Session(history, launch, self.gate, FEATURES)
            driver = Driver(session, lambda: self._unload_if_unused(session.id))
            if by_user or history.is_new:
                _apply_flags(session, launch.flags)
            driver.resume(by_user=by_user)
        self.drivers[session.id] = driver
        self.on_change(session.log_path, session.launch)
        self.in_background(session.world.client.update_catalogue())
        return driver

    async def release(self, session: str, holder: object, *, end: bool) -> None:
        """With `end`, the last holder to leave takes the session's work with it."""
        holders = self._holders.get(session, set())
        holders.discard(holder)
        # A print-mode run never goes on without the command that started it.
        if (
            not holders
            and (driver := self.drivers.get(session))
            and (end or not driver.session.launch.interactive)
        ):
            await self._unload(session, lambda: not holders)
        self._unload_if_unused(session)

    def unload_unused(self) -> None:
        for session in self.drivers:
            self._unload_if_unused(session)

    def _unload_if_unused(self, session: str) -> None:
        def is_unused() -> bool:
            return (
                session in self.drivers
                and not self._holders.get(session)
                and not self.drivers[session].is_busy
            )

        if is_unused():
            self.in_background(self._unload(session, is_unused))

    async def _unload(self, session: str, is_still_wanted: Callable[[], bool]) -> None:
        async with self._locks[session]:
            if is_still_wanted() and (driver := self.drivers.pop(session, None)):
                self._holders.pop(session, None)
                await driver.end()
                driver.session.live.publish(Stopped())
                self.on_change(driver.session.log_path, None)
                self.last_unloaded = time.monotonic()

    async def stop(self) -> None:
        await asyncio.gather(
            *(self._unload(session, lambda: True) for session in list(self._locks))
        )

    def in_background(self, chore: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self._chores.discard(task)
            if not task.cancelled() and (error := task.exception()):
                logging.error("A background task failed", exc_info=error)

        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(done)


def _apply_flags(session: Session, flags: Flags) -> None:
    session.configure(flags.model, flags.effort, flags.permission_mode)


def _check_sharing(launch: Launch, session: Session) -> None:
    """A script must not run with a person's permissions and questions, nor the other way round."""
    if not session.launch.interactive:
        raise RoostError(f"Session {session.id} is in use by `roost -p`. Wait for that to end.")
    if not launch.interactive:
        raise RoostError(
            f"Session {session.id} is open in a terminal or at work. Quit it before using -p."
        )


def _check_flags(given: Flags, running: Flags) -> None:
    for flag in fields(Flags):
        value = getattr(given, flag.name)
        if flag.name not in _CHANGEABLE_FLAGS and value not in (
            flag.default,
            getattr(running, flag.name),
        ):
            name = "--" + flag.name.replace("_", "-")
            raise RoostError(
                f"That session is running, so {name} cannot change. "
                "Leave it out, or quit the session first."
            )
