"""Reaching a host: its command runs here, with a socket for its stdin and stdout."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec

import roost
from roost.app.config.errors import RoostError
from roost.app.config.hosts import HostEntry
from roost.app.config.paths import Paths
from roost.app.config.processes import kill_group
from roost.app.protocol.handshake import PROTOCOL, Build, Hello, Intent, Welcome
from roost.app.protocol.hosts.border import Border
from roost.app.protocol.link import Link
from roost.app.protocol.requests import Request
from roost.app.protocol.text import printable
from roost.app.protocol.wire import Disconnected, line

T = TypeVar("T")
_GREETING_SECONDS = 30
_NOT_FOUND = 127
_SILENT = "it did not answer."
# No prompt over the screen, and nothing that would let the host reach back to this machine.
_SSH = (
    *("ssh", "-T", "-a", "-x", "-oBatchMode=yes", "-oClearAllForwardings=yes"),
    *("-oRemoteCommand=none", "-oConnectTimeout=5", "-oServerAliveInterval=10"),
)
# A login shell, because that is where people export their keys.
_PIPE = """exec "$SHELL" -lc 'exec env PATH="$PATH:$HOME/.local/bin" roost daemon pipe'"""
_WITHHELD = ("ANTHROPIC_", "CLAUDE_", "ROOST_")
HOW_TO_INSTALL = (
    "Install Roost there: build it with `make wheel`, copy dist/roost-*.whl over, "
    "and run `uv tool install roost-*.whl` or `pipx install roost-*.whl`."
)


class Unreachable(RoostError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"Cannot reach {name}: {cause}")


class HostLink(Link):
    def __init__(self, name: str, entry: HostEntry, env: Mapping[str, str]) -> None:
        """Starts the command. Nothing can be asked until `connect` has returned."""
        self.border = Border(name, entry)
        self.socket, theirs = socket.socketpair()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            with theirs:
                self._process = subprocess.Popen(
                    entry.command or (*_SSH, "--", entry.ssh, _PIPE),
                    stdin=theirs.fileno(),
                    stdout=theirs.fileno(),
                    stderr=self._errors,
                    cwd=Paths(env).home,
                    env={key: value for key, value in env.items() if not key.startswith(_WITHHELD)},
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            self.socket.close()
            self._errors.close()
            raise Unreachable(name, str(error)) from None

    def connect(self, seconds: float | None = None) -> "HostLink":
        name = self.border.name
        try:
            super().__init__(self.socket, "use", seconds or _GREETING_SECONDS)
        except (Disconnected, OSError) as error:
            cause = _SILENT if isinstance(error, TimeoutError) else self._last_words()
            self.close()
            raise Unreachable(name, cause) from None
        finally:
            self._errors.close()
        if self.welcome.protocol != PROTOCOL:
            self.close()
            theirs = printable(self.welcome.build.version)
            raise Unreachable(name, f"it has Roost {theirs}, which {roost.__version__} cannot use.")
        return self

    def send(self, request: Request[T], seconds: float | None = None) -> int:
        return super().send(self.border.outgoing(request), seconds)

    def request(self, request: Request[T], seconds: float | None = None) -> T:
        try:
            return self.border.incoming(super().request(request, seconds))
        except TimeoutError:
            raise Unreachable(self.border.name, _SILENT) from None
        except Disconnected:
            raise Disconnected(self.border.loss) from None
        except msgspec.MsgspecError:
            raise RoostError(f"{self.border.name} sent an answer that cannot be read.") from None

    def end_command(self) -> None:
        if self._process.returncode is None:
            kill_group(self._process.pid)
        self._process.wait()

    def close(self) -> None:
        super().close()
        self.end_command()

    def _greet(self, intent: Intent, seconds: float) -> Welcome:
        self._write(line(Hello(PROTOCOL, Build(roost.__version__, 0, "", ""), intent)))
        deadline = time.monotonic() + seconds
        # A login may print anything first.
        while (left := deadline - time.monotonic()) > 0:
            with suppress(ValueError):
                return msgspec.json.decode(self._read_line(left), type=Welcome)
        raise TimeoutError

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._errors.seek(0)
        said = self._errors.read(1 << 16).decode(errors="replace").strip().rpartition("\n")[2]
        said = printable(said[:300]) or f"its command ended with status {self._process.returncode}."
        return f"{said}\n{HOW_TO_INSTALL}" if self._process.returncode == _NOT_FOUND else said
