"""`roost daemon`."""

import os
import signal
import time
from contextlib import closing, suppress
from typing import NoReturn

from roost.app.cli.parser import Parser
from roost.app.config.errors import RoostError
from roost.app.config.files import try_lock
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime
from roost.app.protocol.handshake import this_build
from roost.app.protocol.link import Link
from roost.app.protocol.requests import DismissSupervisor
from roost.app.protocol.text import counted

_STOP_SECONDS = 15


def main(arguments: list[str]) -> int:
    parser = Parser("roost daemon", description="The background service that sessions run in.")
    commands = parser.add_subparsers(required=True, metavar="{status,logs,run,pipe,stop}")
    for name, run, purpose in (
        ("status", _status, "say whether it runs; exit 1 if not"),
        ("logs", _logs, "follow its log until Ctrl+C"),
        ("run", _run, "run the supervisor in the foreground"),
        ("pipe", _pipe, "speak the client protocol on stdin and stdout, for another machine"),
    ):
        commands.add_parser(name, help=purpose).set_defaults(run=run)
    stop = commands.add_parser("stop", help="interrupt every session, end their commands and exit")
    stop.set_defaults(run=stop_service)
    stop.add_argument("--any", action="store_true", help="however it was started (the default)")
    stop.add_argument(
        "--keep-workers",
        action="store_const",
        dest="run",
        const=_stop_supervisor,
        help="stop only the supervisor, and leave the sessions to the next one",
    )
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
    print(f"supervisor  {f'pid {welcome.supervisor}' if welcome.supervisor else 'none'}")
    print(f"socket      {runtime.folder}")
    print(f"log         {runtime.paths.daemon_log}")
    if this_build().is_newer_than(welcome.build):
        print("It is an older build than this command. The next session replaces it.")
    return 0


def _logs(runtime: Runtime) -> NoReturn:
    """`-F` waits for the file, and follows it when it is rotated."""
    os.execvp("tail", ["tail", "-n", "50", "-F", str(runtime.paths.daemon_log)])


def _run(runtime: Runtime) -> int:
    from roost.app.daemon.supervisor import supervise_in_foreground

    runtime.prepare()
    if (lock := try_lock(runtime.supervisor_lock)) is None:
        raise RoostError(
            f"A supervisor is running already (pid {runtime.holder_of(runtime.supervisor_lock)}). "
            "`roost daemon stop --keep-workers` stops it."
        )
    return 0 if supervise_in_foreground(runtime, lock) else 1


def _pipe(runtime: Runtime) -> int:
    from roost.app.cli.pipe import serve_pipe

    return serve_pipe(runtime)


def _stop_supervisor(runtime: Runtime) -> int:
    if not (link := Link.dial(runtime, "status")):
        return stop_service(runtime)
    deadline = time.monotonic() + _STOP_SECONDS
    with closing(link):
        # Asked again each time round, in case a supervisor was just arriving.
        while runtime.holder_of(runtime.supervisor_lock):
            if time.monotonic() > deadline:
                raise RoostError("The supervisor did not stop.")
            link.request(DismissSupervisor())
            time.sleep(0.02)
    print("stopped the supervisor; sessions keep running")
    return 0


def stop_service(runtime: Runtime) -> int:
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
