"""The worker's side of supervision: each of the two can bring the other back."""

import asyncio
import logging

from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer
from roost.app.model.client import load_sdk
from roost.app.protocol.events import Hosted, Retiring, Suspected
from roost.app.protocol.records import Event
from roost.app.protocol.requests import Supervise, Target
from roost.app.protocol.service import ensure_service
from roost.app.protocol.wire import raw

_PROBATION_SECONDS = 2


class Supervision:
    def __init__(self, host: Host, runtime: Runtime) -> None:
        self.pid: int | None = None
        self._host = host
        self._runtime = runtime
        self._peer: Peer | None = None
        self._is_retiring = False
        host.on_change = self._report

    async def accept(self, peer: Peer, request: Supervise) -> None:
        self._peer, self.pid = peer, request.pid
        peer.on_leave.append(lambda: self._host.in_background(self._replace(peer)))
        for session, driver in self._host.drivers.items():
            self._report(session, driver.session.launch)
        if request.culprit:
            await self._restore(
                request.culprit, request.sessions.pop(request.culprit), is_culprit=True
            )
        if not request.one_at_a_time:
            await asyncio.gather(*(self._restore(*entry) for entry in request.sessions.items()))
            return
        # Otherwise a session would spend its probation waiting for the import.
        await asyncio.wrap_future(load_sdk())
        for session, launch in request.sessions.items():
            self._tell(session, Suspected())
            await peer.flush()
            await self._restore(session, launch)
            if (resumed := self._host.drivers.get(session)) and resumed.is_busy:
                await asyncio.sleep(_PROBATION_SECONDS)
        self._tell("", Suspected())

    async def _restore(self, session: str, launch: Launch, *, is_culprit: bool = False) -> None:
        target = Target(resume=session, reconnect=True)
        try:
            if is_culprit:
                await self._host.abandon(
                    launch, target, "This session crashed Roost's worker, so it was not resumed."
                )
            elif not launch.interactive:
                await self._host.abandon(
                    launch, target, "Roost's worker stopped during this print-mode run."
                )
            else:
                await self._host.open(launch, target, None)
        except RoostError as error:
            logging.warning("Could not resume %s: %s", session, error)
            self._report(session, None)

    async def retire(self, successor: str | None) -> None:
        self._is_retiring = True
        self._tell("", Retiring(successor))
        if self._peer:
            await self._peer.flush()

    def _report(self, session: str, launch: Launch | None) -> None:
        self._tell(session, Hosted(launch))

    def _tell(self, session: str, event: Event) -> None:
        if self._peer:
            self._peer.push(session, raw(event))

    async def _replace(self, lost: Peer) -> None:
        if self._peer is lost:
            self._peer = self.pid = None
        while not (self._peer or self._is_retiring):
            if supervisor := ensure_service(self._runtime):
                logging.warning("The supervisor is gone; started %d", supervisor.pid)
            await asyncio.sleep(1)
