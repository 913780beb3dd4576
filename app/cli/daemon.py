"""`roost daemon`."""

import os
import signal
import time
from contextlib import suppress

from roost.app.cli.parser import Parser
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime
from roost.app.protocol.handshake import this_build
from roost.app.protocol.link import Link
from roost.app.protocol.text import counted

_STOP_SECONDS = 15


def main(arguments: list[str]) -> int:
    parser = Parser("roost daemon", description="The background service that sessions run in.")
    commands = parser.add_subparsers(required=True, metavar="{status,stop}")
    commands.add_parser("status", help="say whether it runs; exit 1 if not").set_defaults(
        run=_status
    )
    stop = commands.add_parser("stop", help="interrupt every session, end their commands and exit")
    stop.set_defaults(run=_stop)
    status: int = parser.parse_args(arguments).run(Runtime(Paths(os.environ)))
    return status


def _status(runtime: Runtime) -> int:
    try:
        link = Link.dial(runtime, "status")
    except TimeoutError:
        print(f"not answering\nlog         {runtime.paths.daemon_log}")
        return 1
    if not link:
        print("not running")
        return 1
    link.close()
    welcome = link.welcome
    print("running" if welcome.state == "ready" else welcome.state)
    print(f"version     {welcome.build.version}")
    print(f"worker      pid {welcome.pid}, {counted(welcome.sessions, 'session')}")
    print(f"supervisor  {f'pid {welcome.supervisor}' if welcome.supervisor else 'starting'}")
    print(f"socket      {runtime.folder}")
    print(f"log         {runtime.paths.daemon_log}")
    if this_build().is_newer_than(welcome.build):
        print("It is an older build than this command. The next session replaces it.")
    return 0


def _stop(runtime: Runtime) -> int:
    def running() -> list[int]:
        return list(
            filter(None, map(runtime.holder_of, (runtime.supervisor_lock, runtime.worker_lock)))
        )

    if not running():
        print("not running")
        return 0
    deadline = time.monotonic() + _STOP_SECONDS
    # Asked again each time round, in case the supervisor was just starting a worker.
    while pids := running():
        if time.monotonic() > deadline:
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        with suppress(TimeoutError):
            if link := Link.dial(runtime, "stop"):
                link.close()
        time.sleep(0.02)
    print("stopped")
    return 0
