"""The process that hosts every session. It is started holding the worker's lock."""

import asyncio
import logging
import os
import resource
import signal
import sys
import time
from contextlib import suppress

import msgspec

import roost.app.daemon.handlers  # noqa: F401  (importing registers them)
from roost.app.config.memory import is_memory_low
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime
from roost.app.daemon.collector import Collector
from roost.app.daemon.erasing import expire
from roost.app.daemon.host import Host
from roost.app.daemon.housekeeping import IDLE_SECONDS, is_in_use, tidy
from roost.app.daemon.peer import Peer, handles
from roost.app.daemon.program import begin_program
from roost.app.daemon.supervision import Supervision
from roost.app.fleet.bulletin import Bulletin
from roost.app.model.client import load_sdk
from roost.app.protocol.handshake import (
    PROTOCOL,
    Hello,
    Welcome,
    WorkerState,
    is_same_user,
    this_build,
)
from roost.app.protocol.requests import DismissSupervisor, Supervise
from roost.app.protocol.wire import LONGEST_LINE, line

_TIDY_SECONDS = 60
_OPEN_FILES = 10_240
# While a thread computes, the loop waits this long after each of its system calls.
_SWITCH_SECONDS = 0.0005


class Worker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._build = this_build()
        self._host = Host(runtime.paths)
        self._host.on_load.append(lambda s: self._host.in_background(expire(self._host, s.launch)))
        self._supervision = Supervision(self._host, runtime)
        self._peers: set[Peer] = set()
        self._state: WorkerState = "ready"
        self._finished = asyncio.Event()

    async def run(self) -> None:
        @handles
        async def supervise(peer: Peer, request: Supervise) -> None:
            await self._supervision.accept(peer, request)

        @handles
        async def dismiss(peer: Peer, request: DismissSupervisor) -> None:
            await self._supervision.retire(None)

        # On a full disk, `agents --json` asks instead.
        with suppress(OSError):
            self._host.fleet.roster.on_change = Bulletin(self._runtime).note
        self._host.fleet.start()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._begin_stopping)
        self._runtime.socket.unlink(missing_ok=True)
        await asyncio.start_unix_server(self._greet, self._runtime.socket, limit=LONGEST_LINE)
        logging.info("Serving, version %s", self._build.version)
        load_sdk()
        self._supervision.expect()
        self._host.in_background(self._keep_house())
        await self._finished.wait()
        self._runtime.socket.unlink(missing_ok=True)
        await self._host.fleet.roster.saved()
        await asyncio.gather(*(peer.flush() for peer in self._peers))
        # Unwinding would cancel the turns and commands that the next worker is to take over.
        os._exit(0)

    async def _greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            hello = msgspec.json.decode(await reader.readline(), type=Hello)
            if not is_same_user(writer.get_extra_info("socket")):
                raise PermissionError
        except (ValueError, OSError):
            writer.close()
            return
        if hello.intent == "stop":
            self._begin_stopping()
        elif (
            hello.intent == "use"
            and self._state == "ready"
            and hello.build.is_newer_than(self._build)
        ):
            self._state = "upgrading"
            self._host.in_background(self._make_way_for(hello.build.python))
        if hello.intent == "use":
            if self._state == "ready":
                self._supervision.recall()
            # The supervisor may have sessions to restore first.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._supervision.has_begun.wait(), 2)
        sessions = len(self._host.drivers)
        writer.write(
            line(
                Welcome(
                    PROTOCOL, self._build, self._state, os.getpid(), self._supervision.pid, sessions
                )
            )
        )
        self._peers.add(peer := Peer(self._host, writer))
        try:
            await peer.serve(reader)
        finally:
            self._peers.discard(peer)

    def _begin_stopping(self) -> None:
        if self._state != "stopping":
            self._state = "stopping"
            self._host.in_background(self._stop())

    async def _stop(self) -> None:
        logging.info("Stopping")
        try:
            await self._host.stop()
            await self._supervision.retire(None)
        finally:
            self._finished.set()

    async def _make_way_for(self, python: str) -> None:
        logging.info("Making way for the newer build at %s", python)
        # Print-mode runs cannot reconnect, so they finish here first.
        while any(not driver.session.launch.interactive for driver in self._host.drivers.values()):
            await asyncio.sleep(0.2)
        await self._host.gate.drain()
        if self._state == "upgrading":
            await self._supervision.retire(python)
            self._finished.set()

    async def _keep_house(self) -> None:
        """The worker stays for a while after its last use, so that the next start is warm."""
        host, last_used, collector = self._host, time.monotonic(), Collector(self._host)
        while True:
            await asyncio.sleep(_TIDY_SECONDS)
            last_used = max([last_used, *host.last_used.values()])
            if is_in_use(host):
                last_used = time.monotonic()
            elif time.monotonic() - last_used > IDLE_SECONDS or not self._runtime.socket.exists():
                break
            host.in_background(tidy(host, is_memory_low=is_memory_low()))
            host.in_background(host.fleet.pulls.refresh())
            collector.collect_if_due()
        self._begin_stopping()


def main() -> None:
    begin_program("worker")
    sys.setswitchinterval(_SWITCH_SECONDS)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (_OPEN_FILES if most < 0 else min(most, _OPEN_FILES), most)
        )
    asyncio.run(Worker(Runtime(Paths(os.environ))).run())
