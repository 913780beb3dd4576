"""A command on a pty. All its state is in its folder, so any worker can take it over."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.launch import OWNER, Launch
from roost.app.config.secrets import Secrets
from roost.app.config.waiting import wait_at_most
from roost.app.protocol.wire import line
from roost.app.tools.shell.processes import ProcessTree, kill_strays
from roost.app.tools.shell.profile import choose_shell

_KEEPER = Path(__file__).with_name("pty_keeper.py")
_GATHER_SECONDS = 0.02
# On macOS, kqueue does not report that a FIFO has lost its last writer.
_LONGEST_WAIT = 0.5 if sys.platform == "darwin" else None
# A write of up to 512 bytes to a FIFO is whole or not at all.
_KEYS_AT_ONCE = 200


class PtyJob:
    def __init__(self, folder: Path) -> None:
        self.secrets = Secrets()
        """Those of its environment, which only the worker that started it knows."""
        self._folder = folder
        self._child: subprocess.Popen[bytes] | None = None

    def start(self, command: str, launch: Launch, env: Mapping[str, str]) -> None:
        folder = make_private_folder(self._folder)
        for stale in ("keys", "bell", "status", "output", "output.old"):
            (folder / stale).unlink(missing_ok=True)
        fifos = []
        try:
            for name in ("keys", "bell"):
                os.mkfifo(folder / name, 0o600)
                fifos.append(os.open(folder / name, os.O_RDWR))
            keeper = [sys.executable, "-I", "-S", str(_KEEPER), str(folder), *map(str, fifos)]
            self._child = subprocess.Popen(
                [*keeper, choose_shell(env), "-c", command],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                cwd=launch.directory,
                env={"TERM": "xterm-256color", **env, OWNER: str(folder)},
                umask=launch.umask,
                pass_fds=fifos,
                start_new_session=True,
            )
        finally:
            for fifo in fifos:
                os.close(fifo)
        assert self._child.stdin
        with self._child.stdin as go:
            (folder / "process").write_bytes(msgspec.json.encode(ProcessTree.of(self._child.pid)))
            go.write(b"\n")

    @property
    def status(self) -> int | None:
        """Negative for a signal. None while it runs, or if its keeper was killed."""
        with suppress(OSError, ValueError):
            return int((self._folder / "status").read_text())
        return None

    def tail(self, size: int) -> bytes:
        newest, _ = self._read("output", 0, size)
        return self._read("output.old", 0, size - len(newest))[0] + newest

    async def output(self, most: int) -> AsyncIterator[bytes]:
        """What it has printed and then prints, until it ends. A flood is skipped to its end."""
        position, rung = 0, asyncio.Event()
        try:
            bell = os.open(self._folder / "bell", os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            return
        loop = asyncio.get_running_loop()
        try:
            while True:
                is_running = _has_writer(bell)
                data, position = self._read("output", position, most)
                if data:
                    yield data
                if not is_running:
                    return
                await asyncio.sleep(_GATHER_SECONDS)
                rung.clear()
                loop.add_reader(bell, rung.set)
                await wait_at_most(_LONGEST_WAIT, rung.wait())
                loop.remove_reader(bell)
        finally:
            loop.remove_reader(bell)
            os.close(bell)

    def type(self, data: bytes, size: tuple[int, int] | None) -> None:
        try:
            with open(os.open(self._folder / "keys", os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as keys:
                for start in range(0, len(data) or 1, _KEYS_AT_ONCE):
                    os.write(keys.fileno(), line((data[start : start + _KEYS_AT_ONCE].hex(), size)))
        except OSError:
            raise RoostError("The command is not taking input.") from None

    def kill(self) -> None:
        """End it and all that it started. Blocks."""
        record = self._folder / "process"
        with suppress(OSError, ValueError):
            msgspec.json.decode(record.read_bytes(), type=ProcessTree).kill()
            record.unlink()
        kill_strays(str(self._folder))
        for name in ("output", "output.old"):
            self.secrets.blot_out(self._folder / name)
        if self._child:
            self._child.poll()

    def _read(self, name: str, position: int, most: int) -> tuple[bytes, int]:
        with suppress(FileNotFoundError), (self._folder / name).open("rb") as file:
            end = file.seek(0, os.SEEK_END)
            start = file.seek(max(position if position <= end else 0, end - most))
            return file.read(end - start), end
        return b"", 0


def _has_writer(fifo: int) -> bool:
    try:
        while os.read(fifo, 1 << 16):
            pass
    except BlockingIOError:
        return True
    return False
