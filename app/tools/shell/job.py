"""One command under its wrapper. All its state is in files, so any worker can take it over."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from roost.app.config.files import MIB, make_private_folder
from roost.app.config.waiting import wait_at_most
from roost.app.protocol.text import plain_output
from roost.app.tools.shell.processes import ProcessTree

_TAIL = 4_000
OUTPUT_KEPT = 64 * MIB
OUTPUT_LIMIT = 5_000_000_000
OUTPUT_LOST = "Some of its output could not be saved; the disk may be full"
# /bin/sh on macOS is bash 3.2, which does not count in the blocks that POSIX asks for.
_ULIMIT_BLOCK = 1024 if sys.platform == "darwin" else 512
# The wrapper gets the job's folder, two limits and the program.
# It waits for a line on stdin, so that nothing
# runs until its pid is on disk. `cat` dies at the file size limit; `head` then counts what is
# thrown away, and if there is still more after that, the whole process group is ended.
# The status is written over blanks, because the disk may be full by then.
_WRAPPER = """
read go || exit
exec </dev/null
{ (shift 3; exec "$@"); echo $? 1<>"$1/status"; } 2>&1 | {
  (ulimit -c 0; ulimit -f "$2"; exec cat -u >"$1/output") && exit
  [ $? -gt 128 ] || true >"$1/unsaved"
  head -c "$3" >/dev/null
  [ "$(head -c 1 | wc -c)" -eq 0 ] || { : >"$1/flooded"; kill -s KILL 0; }
}
"""
_Spawned = tuple[ProcessTree, "subprocess.Popen[bytes]"]


class Job:
    def __init__(
        self, folder: Path, process: ProcessTree, child: "subprocess.Popen[bytes] | None"
    ) -> None:
        self.folder = folder
        self.output = folder / "output"
        self.id = folder.name
        self._process = process
        self._child = child
        self._exited = asyncio.Event()
        if child and child.stdout:
            # Only the wrapper holds this pipe, so it becomes readable exactly when that exits.
            asyncio.get_running_loop().add_reader(child.stdout, self._reap)

    @classmethod
    async def start(
        cls,
        folder: Path,
        command: str,
        program: list[str],
        directory: Path,
        env: Mapping[str, str],
        umask: int,
    ) -> "Job":
        """`program` finds `command` in the folder. If this is cancelled, it never runs."""
        spawn = partial(_spawn_wrapper, folder, command, program, directory, env, umask)
        spawning = asyncio.get_running_loop().run_in_executor(None, spawn)
        try:
            process, child = await asyncio.shield(spawning)
        except asyncio.CancelledError:
            # Or a second cancellation would leave the wrapper waiting for its line.
            await asyncio.shield(_call_off_once_spawned(folder, spawning))
            raise
        assert child.stdin
        with child.stdin:
            child.stdin.write(b"\n")
        return cls(folder, process, child)

    @classmethod
    def adopt(cls, folder: Path) -> "Job | None":
        try:
            return cls(
                folder,
                msgspec.json.decode((folder / "process").read_bytes(), type=ProcessTree),
                None,
            )
        except (OSError, msgspec.DecodeError):
            return None

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def age(self) -> float:
        return time.time() - self._process.created

    @property
    def status(self) -> int | None:
        text = (self.note("status") or "").strip()
        return int(text) if text else None

    @property
    def has_lost_output(self) -> bool:
        return self.note("unsaved") is not None

    @property
    def size(self) -> int:
        try:
            return self.output.stat().st_size
        except FileNotFoundError:
            return 0

    @property
    def is_running(self) -> bool:
        return not self._exited.is_set() if self._child else self._process.has_leader()

    def note(self, name: str) -> str | None:
        """One of the small files in the job's folder."""
        try:
            return (self.folder / name).read_text("utf-8", "replace").removesuffix("\n")
        except FileNotFoundError:
            return None

    def read(self, start: int, length: int) -> str:
        with suppress(FileNotFoundError), self.output.open("rb") as file:
            file.seek(max(start, 0))
            return file.read(length).decode(errors="replace")
        return ""

    def tail(self) -> str:
        return plain_output(self.read(self.size - _TAIL, _TAIL))

    def lines_from(self, start: int) -> bytes:
        """The whole lines after `start`, and any unfinished one once the command has ended."""
        has_ended = self.status is not None
        with suppress(FileNotFoundError), self.output.open("rb") as file:
            file.seek(start)
            data = file.read(MIB)
            return data if has_ended or len(data) == MIB else data[: data.rfind(b"\n") + 1]
        return b""

    async def wait(
        self,
        seconds: float | None,
        on_tick: Callable[[], None] | None = None,
        gives_up: Callable[[], bool] = lambda: False,
    ) -> bool:
        """Whether the command ended in time. What it put in the background may still run."""
        deadline = None if seconds is None else time.monotonic() + seconds
        had_ended = False
        while self.is_running:
            # A child that keeps the pipe open keeps the wrapper alive. The tick since the status
            # appeared has let the command's own output through.
            if had_ended:
                return True
            had_ended = self.status is not None
            is_late = deadline is not None and time.monotonic() >= deadline
            if not had_ended and (is_late or gives_up()):
                return False
            # Not `wait_for`, which in Python 3.11 swallows a cancellation that meets a result.
            await wait_at_most(0.1 if on_tick else 1, self._exited.wait())
            if on_tick and self.is_running:
                on_tick()
        return True

    def has_processes(self) -> bool:
        if self._child and not self.is_running:
            # The usual case, and much cheaper than listing every process.
            try:
                os.killpg(self.pid, 0)
            except OSError:
                return False
        return self._process.has_members()

    async def kill(self) -> None:
        await asyncio.to_thread(self._process.kill)

    def release(self, *, keep_output: bool) -> None:
        """Blocks."""
        # First, so that no worker adopts what a crash leaves of the rest.
        (self.folder / "process").unlink(missing_ok=True)
        if not keep_output:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _reap(self) -> None:
        assert self._child and self._child.stdout
        asyncio.get_running_loop().remove_reader(self._child.stdout)
        self._child.stdout.close()
        self._child.wait()
        self._exited.set()


def _spawn_wrapper(
    folder: Path,
    command: str,
    program: list[str],
    directory: Path,
    env: Mapping[str, str],
    umask: int,
) -> _Spawned:
    make_private_folder(folder)
    (folder / "command").write_text(command, "utf-8")
    (folder / "status").write_text("    ")
    limits = (str(OUTPUT_KEPT // _ULIMIT_BLOCK), str(OUTPUT_LIMIT - OUTPUT_KEPT))
    child = subprocess.Popen(
        ["/bin/sh", "-c", _WRAPPER, "roost-job", folder, *limits, *program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=directory,
        env=env,
        umask=umask,
        start_new_session=True,
    )
    try:
        process = ProcessTree.of(child.pid)
        (folder / "process").write_bytes(msgspec.json.encode(process))
    except BaseException:
        _call_off(folder, child)
        raise
    return process, child


async def _call_off_once_spawned(folder: Path, spawning: asyncio.Future[_Spawned]) -> None:
    with suppress(OSError):
        _, wrapper = await spawning
        await asyncio.to_thread(_call_off, folder, wrapper)


def _call_off(folder: Path, wrapper: "subprocess.Popen[bytes]") -> None:
    """It exits when its input ends without a line."""
    wrapper.communicate()
    shutil.rmtree(folder, ignore_errors=True)
