"""`roost daemon pipe`: this machine's worker on stdin and stdout, for a client on another."""

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from roost.app.cli.shell import local_service
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime
from roost.app.config.trust import Trust, trust_of
from roost.app.protocol.handshake import Hello
from roost.app.protocol.link import Link
from roost.app.protocol.nested import each, with_each
from roost.app.protocol.requests import Open, Request
from roost.app.protocol.topics import decoder_for
from roost.app.protocol.topics.attempts import StartAttempts
from roost.app.protocol.topics.fleet import Dispatch, Exec, Revive
from roost.app.protocol.topics.stored import Move
from roost.app.protocol.wire import Call, Result, line, raw

_STARTS_WORK = (Dispatch, Exec, Move, Open, Revive, StartAttempts)
_writing = threading.Lock()


def serve_pipe(runtime: Runtime) -> int:
    # The worker hears this program's build: the client's would have it upgrade to a foreign Python.
    intent = _read(sys.stdin.buffer.readline(), Hello).intent
    if not (link := local_service() if intent == "use" else Link.dial(runtime, intent)):
        return 1
    _write(line(link.welcome))
    link.socket.settimeout(None)
    threading.Thread(target=_pass_back, args=(link.socket,), daemon=True).start()
    requests = decoder_for(Request)
    for data in sys.stdin.buffer:
        if not data.endswith(b"\n"):
            break
        call = _read(data, Call)
        try:
            request = _settled(requests.decode(call.request), runtime.paths)
        except (RoostError, msgspec.ValidationError) as error:
            _write(line(Result(call.id, raw(None), str(error))))
        else:
            link.socket.sendall(line(Call(call.id, raw(request))))
    return 0


def _settled(request: Request[Any], paths: Paths) -> Request[Any]:
    """A launch arrives with no environment, and gets this machine's."""

    def here(launch: Launch) -> Launch:
        directory = Path(os.path.realpath(paths.expand(launch.directory, paths.home)))
        ours = Launch.of(directory, os.environ, launch.flags, interactive=launch.interactive)
        return replace(ours, in_browser=launch.in_browser)

    request = with_each(Launch, here, request)
    is_returning = isinstance(request, Open) and request.target.reconnect
    if isinstance(request, _STARTS_WORK) and not is_returning:
        _check(*each(Launch, request))
    return request


def _check(launch: Launch) -> None:
    directory = launch.directory
    if not os.path.isdir(directory):
        raise RoostError(f"The host has no folder {directory}. `roost host add --dir` names one.")
    if trust_of(launch) is Trust.NONE:
        raise RoostError(f"{directory} is not trusted on the host. Run `roost trust` in it there.")


def _pass_back(worker: socket.socket) -> None:
    with suppress(OSError):
        for data in worker.makefile("rb"):
            _write(data)
    # Nothing else would end the main thread's wait for stdin.
    os._exit(0)


def _read(data: bytes, shape: type[Any]) -> Any:
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.MsgspecError:
        raise RoostError("This is for another Roost to talk to. See `roost host --help`.") from None


def _write(data: bytes) -> None:
    with _writing:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
