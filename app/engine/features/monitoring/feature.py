"""Opening the outlets that were asked for, and showing the watches all that happens."""

import asyncio
import logging

from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.monitoring.agents import Agents
from roost.app.engine.features.monitoring.calls import Calls
from roost.app.engine.features.monitoring.debug_log import DebugLog
from roost.app.engine.features.monitoring.destination import destination_of
from roost.app.engine.features.monitoring.extensions import Extensions
from roost.app.engine.features.monitoring.reporter import Reporter
from roost.app.engine.features.monitoring.requests import Requests
from roost.app.engine.features.monitoring.telemetry import Telemetry
from roost.app.engine.features.monitoring.turns import Turns
from roost.app.engine.happenings import Happening
from roost.app.engine.state import PendingCall
from roost.app.protocol.records import Record
from roost.app.tools.base import Tool


class _Watches:
    def __init__(self, reporter: Reporter, parents: "_Watches | None") -> None:
        self.reporter = reporter
        self.agents: Agents = Agents(reporter, parents.agents if parents else None)
        self.calls, self.requests = Calls(reporter), Requests(reporter)
        self.all = self.agents, Turns(reporter), self.calls, self.requests, Extensions(reporter)


class Monitoring(Feature):
    _watches: _Watches | None = None

    async def preparing(self, *, by_user: bool) -> None:
        session = self.session
        if not session.parent:
            log, telemetry = await self._open_log(), await self._open_telemetry()
            if log or telemetry:
                self._watches = _Watches(Reporter(session, telemetry, log), None)
        elif parents := session.parent.world.feature(Monitoring)._watches:
            outlets = parents.reporter.telemetry, parents.reporter.log
            self._watches = _Watches(Reporter(session, *outlets), parents)

    async def _open_log(self) -> DebugLog | None:
        flags = self.session.launch.flags
        if flags.debug is None:
            return None
        log = await asyncio.to_thread(DebugLog, self.session)
        if not flags.debug_file:
            self.session.live.advise(f"The debug log is {log.path}")
        return log

    async def _open_telemetry(self) -> Telemetry | None:
        """A mistake in its settings is no reason to keep anyone from their work."""
        session = self.session
        try:
            if destination := destination_of(session.world.settings, session.world.root):
                return await asyncio.to_thread(Telemetry, session, destination)
        except (RoostError, OSError, ValueError) as error:
            session.live.advise(f"Telemetry is off. {error}")
        return None

    def opened(self, *, by_user: bool) -> None:
        if self._watches and not self.session.parent:
            for watch in self._watches.all:
                watch.opened()

    async def before_approval(self, call: PendingCall, tool: Tool) -> Tool:
        if self._watches:
            self._watches.calls.follow(call)
        return tool

    def recorded(self, record: Record) -> None:
        self.happened(record)

    def happened(self, happening: Happening | Record) -> None:
        if not self._watches:
            return
        for watch in self._watches.all:
            try:
                watch.see(happening)
            except Exception:
                # It is called in the middle of the session's own work, which must go on.
                logging.exception("Could not report %s", type(happening).__name__)

    async def closing(self) -> None:
        watches, self._watches = self._watches, None
        if not watches:
            return
        await asyncio.gather(*watches.requests.unsent_bodies, return_exceptions=True)
        if self.session.parent:
            return
        watches.reporter.debug("session", "closed", {})
        if log := watches.reporter.log:
            log.close()
        if telemetry := watches.reporter.telemetry:
            await telemetry.close()
