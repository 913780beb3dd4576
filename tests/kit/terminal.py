"""A program on a real pty, with pyte as the terminal emulator."""

import fcntl
import os
import re
import struct
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress
from select import select

import pyte

from tests.kit.waiting import PATIENCE, eventually

# Keyboard protocol switches and mode queries, which pyte would print as text.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[(?:[<>]\d*u|\?\d+\$p)")
_TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, command, directory, env, size):
        self.chunks: list[tuple[float, bytes]] = []
        """Output, stamped when it arrived rather than when it was parsed."""
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._parsed, self._rows, self._answered_at = 0, {}, 0
        self._master, slave = os.openpty()
        self.resize(*size)
        self.initial_modes = self.modes
        self.process = self._start(command, stdin=slave, cwd=directory, env=env)
        self._slave = slave
        self._is_open = True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _start(self, command, **options):
        return subprocess.Popen([sys.executable, "-IS", "-c", _TAKE_TERMINAL, *command], **options)

    def _receive(self, arrived, data):
        self.chunks.append((arrived, data))

    def _read(self):
        with suppress(OSError):
            while self._is_open:
                if select([self._master], [], [], 0.02)[0]:
                    self._receive(time.monotonic(), os.read(self._master, 1 << 16))

    @property
    def modes(self):
        return termios.tcgetattr(self._master)

    @property
    def output(self):
        return b"".join(data for _, data in self.chunks)

    @property
    def screen(self):
        if fresh := self.chunks[self._parsed :]:
            self._parsed += len(fresh)
            self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", b"".join(data for _, data in fresh)))
        # pyte's own `display` measures every cell afresh.
        for y in self._screen.dirty:
            cells = self._screen.buffer[y]
            self._rows[y] = "".join(cells[x].data for x in range(self._screen.columns)).rstrip()
        self._screen.dirty.clear()
        return "\n".join(self._rows[y] for y in range(self._screen.lines))

    def resize(self, columns, rows):
        self._screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, text):
        os.write(self._master, text.encode())

    def see(self, *texts):
        eventually(
            lambda: all(text in self.screen for text in texts),
            lambda: f"The screen:\n{self.screen}",
        )

    def answer(self, title, keys):
        """A question's hints appear only once it will take an answer."""
        self.see(title, "enter choose")
        # In a frame that is half drawn, they may be the last question's.
        eventually(lambda: b"choose" in self.output[self._answered_at :])
        self._answered_at = len(self.output)
        self.type(keys)

    def wait(self):
        return self.process.wait(PATIENCE)

    def close(self):
        """As when the window is closed: the program gets SIGHUP, and its terminal is gone."""
        if self._is_open:
            self._is_open = False
            self._reader.join()
            os.close(self._master)
            os.close(self._slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        try:
            self.wait()
        finally:
            self.process.kill()
