"""The worker's side of supervision: each of the two can bring the other back."""

import asyncio
import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from roost.app.config.errors import RoostError, in_words
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer
from roost.app.engine.driver import Driver
from roost.app.protocol.events import Hosted, Retiring, Suspected
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Supervise
from roost.app.protocol.service import ensure_service
from roost.app.protocol.wire import raw

_PROBATION_SECONDS = 15
_STAND_BY_SECONDS = 5


class Supervision:
    def __init__(self, host: Host, runtime: Runtime) -> None:
        self.pid: int | None = None
        self.has_begun = asyncio.Event()
        self._host = host
        self._runtime = runtime
        self._peer: Peer | None = None
        self._is_retiring = False
        self._to_restore: dict[str, Launch] = {}
        host.on_change = self._report

    def expect(self) -> None:
        """The supervisor that started this worker may die before it has said a word."""
        self._host.in_background(self._replace(None))
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._stand_by, args=(loop,), daemon=True).start()

    def _stand_by(self, loop: asyncio.AbstractEventLoop) -> None:
        """A loop that hangs cannot replace a lost supervisor, nor tell it what to resume."""
        while True:
            time.sleep(_STAND_BY_SECONDS)
            loop.call_soon_threadsafe((has_turned := threading.Event()).set)
            if not (has_turned.wait(_STAND_BY_SECONDS) or self._is_retiring):
                with suppress(OSError):
                    ensure_service(self._runtime, self._launches())

    def _launches(self) -> dict[str, Launch]:
        sessions = [driver.session for driver in list(self._host.drivers.values())]
        return self._to_restore | {session.log_path: session.launch for session in sessions}

    async def accept(self, peer: Peer, request: Supervise) -> None:
        self._peer, self.pid, self._is_retiring = peer, request.pid, False
        peer.on_leave.append(lambda: self._host.in_background(self._replace(peer)))
        # The last supervisor's sessions may still be in the queue, and this one must know them too.
        self._to_restore |= request.sessions
        for waiting in request.sessions:
            self._host.awaited.setdefault(waiting, asyncio.Event())
        for entry in self._launches().items():
            self._report(*entry)
        if not self.has_begun.is_set():
            await self._host.fleet.settle(self._to_restore)
        self.has_begun.set()
        if log := request.culprit:
            await self._restore(log, request.sessions.pop(log), is_culprit=True)
        if not request.one_at_a_time:
            await asyncio.gather(*(self._restore(*entry) for entry in request.sessions.items()))
            return
        for log, launch in request.sessions.items():
            self._tell(log, Suspected())
            await peer.flush()
            if resumed := await self._restore(log, launch):
                await _probation(resumed)
        self._tell("", Suspected())

    async def _restore(
        self, log: str, launch: Launch, *, is_culprit: bool = False
    ) -> Driver | None:
        try:
            if is_culprit:
                reason = "This session crashed Roost's worker, so it was not resumed."
            elif not launch.interactive:
                reason = "Roost's worker stopped during this print-mode run."
            else:
                return await self._host.restore(log, launch)
            await self._host.abandon(log, launch, reason)
        # One session's trouble must not keep the others waiting.
        except Exception as error:
            is_bug = not isinstance(error, (RoostError, OSError))
            logging.warning("Could not resume %s: %s", log, error, exc_info=is_bug)
            self._report(log, None)
            await self._host.fleet.fail_if_cut_short(Path(log).stem, in_words(error))
        finally:
            self._to_restore.pop(log, None)
            if restored := self._host.awaited.pop(log, None):
                restored.set()
        return None

    async def retire(self, successor: str | None) -> None:
        """Let the supervisor go, and do without one until `recall`."""
        self._is_retiring = True
        self._tell("", Retiring(successor))
        if self._peer:
            await self._peer.flush()

    def recall(self) -> None:
        if self._is_retiring and not self._peer:
            self._is_retiring = False
            self._host.in_background(self._replace(None))

    def _report(self, log: str, launch: Launch | None) -> None:
        self._tell(log, Hosted(launch))

    def _tell(self, log: str, event: Event) -> None:
        if self._peer:
            self._peer.push(log, raw(event))

    async def _replace(self, lost: Peer | None) -> None:
        if self._peer is lost:
            self._peer = self.pid = None
        while not (self._peer or self._is_retiring):
            with suppress(OSError):
                if supervisor := ensure_service(self._runtime):
                    logging.warning("The supervisor is gone; started %d", supervisor.pid)
            await asyncio.sleep(1)


async def _probation(driver: Driver) -> None:
    """Until the session has got past the step that it was on, or has had time to crash."""
    deadline = time.monotonic() + _PROBATION_SECONDS
    while driver.session.state.restarts_in_step and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
