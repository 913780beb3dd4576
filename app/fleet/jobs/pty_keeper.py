"""Holds one shell job's pty, so that the job outlives the worker. It imports nothing of Roost's.

Arguments: the job's folder, two open FIFOs, and the command. Keys and sizes arrive on the first
FIFO as JSON lines; a byte on the second says that there is more output.
"""

import fcntl
import json
import os
import select
import signal
import subprocess
import sys
import termios
from contextlib import suppress

_LARGEST_OUTPUT = 8 << 20
_FIRST_SIZE = (40, 120)


class Keeper:
    def __init__(self, folder: str, keys: int, bell: int) -> None:
        self._folder, self._keys, self._bell = folder, keys, bell
        self._output = self._open("output")
        self._unread = b""
        self._master, self._slave = os.openpty()

    def run(self, command: list[str]) -> None:
        termios.tcsetwinsize(self._slave, _FIRST_SIZE)
        fcntl.ioctl(self._slave, termios.TIOCSCTTY, 0)
        wakeups, waker = os.pipe()
        for descriptor in (self._master, self._bell, waker):
            os.set_blocking(descriptor, False)
        signal.set_wakeup_fd(waker)
        # Handled rather than ignored, because the command would inherit being ignored.
        for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP):
            signal.signal(number, lambda *_: None)
        child = subprocess.Popen(command, stdin=self._slave, stdout=self._slave, stderr=self._slave)
        while child.poll() is None:
            ready, _, _ = select.select([self._master, self._keys, wakeups], [], [])
            if wakeups in ready:
                os.read(wakeups, 256)
            if self._keys in ready:
                self._take_keys()
            self._copy_output()
        # Bounded, because something that the command left behind may print for ever.
        for _ in range(256):
            self._copy_output()
        os.write(self._open("status"), str(child.returncode).encode())

    def _open(self, name: str) -> int:
        return os.open(f"{self._folder}/{name}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def _take_keys(self) -> None:
        *lines, self._unread = (self._unread + os.read(self._keys, 1 << 16)).split(b"\n")
        for line in lines:
            with suppress(ValueError, BlockingIOError):
                data, size = json.loads(line)
                if size:
                    termios.tcsetwinsize(self._master, size[::-1])
                os.write(self._master, bytes.fromhex(data))

    def _copy_output(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._output, os.read(self._master, 1 << 16))
            if os.fstat(self._output).st_size > _LARGEST_OUTPUT:
                os.close(self._output)
                os.replace(f"{self._folder}/output", f"{self._folder}/output.old")
                self._output = self._open("output")
            os.write(self._bell, b".")


if __name__ == "__main__":
    # Nothing runs until the worker has this process's id on disk.
    if sys.stdin.readline():
        Keeper(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])).run(sys.argv[4:])
