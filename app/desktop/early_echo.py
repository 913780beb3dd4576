"""Showing what is typed while Textual loads, and keeping it for the desktop.

Nothing here acts on a key. The bytes go to the desktop's own parser, as if they had just arrived.
"""

import os
import re
import select
import signal
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from roost.app.protocol.text import plain_output, printable

_STDIN, _STDERR = 0, 2
_MARK_PASTES, _STOP_MARKING = "\x1b[?2004h", "\x1b[?2004l"
_ERASE_LINE = "\r\x1b[K"
_READ_BYTES = 65_536
_ERASURES = "\x7f\b"
_CLEARS = "\x03"


def sketch(typed: str, width: int) -> str:
    """Roughly what the prompt will show for these keys, on one line. Empty if nothing."""
    kept: list[str] = []
    for key in plain_output(re.sub(r"\r\n?|\n", "↵", typed[-_READ_BYTES:])):
        if key in _ERASURES:
            del kept[-1:]
        elif key in _CLEARS:
            kept.clear()
        elif key >= " ":
            kept.append(key)
    # Any character may be two cells wide.
    return "> " + printable("".join(kept))[-max(width // 2 - 2, 1) :] if kept else ""


class EarlyEcho:
    def __init__(self) -> None:
        self.modes = termios.tcgetattr(_STDIN)
        """The terminal's, as the shell left them."""
        self._reads: list[bytes] = []
        self._shown = ""
        self._rung, self._bell = os.pipe()
        self._thread = threading.Thread(target=self._echo, name="early echo", daemon=True)

    def start(self) -> None:
        modes = termios.tcgetattr(_STDIN)
        modes[tty.IFLAG] &= ~(termios.ICRNL | termios.INLCR | termios.IGNCR | termios.IXON)
        modes[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        modes[tty.CC][termios.VMIN] = 1
        termios.tcsetattr(_STDIN, termios.TCSANOW, modes)
        _write(_MARK_PASTES)
        if select.select([_STDIN], [], [], 0)[0]:
            self._take(self._uncooked(os.read(_STDIN, _READ_BYTES)))
        self._thread.start()

    def hand_over(self) -> list[bytes]:
        """Stop, and give each read as it came. The terminal stays raw, so that no key is cooked."""
        if self._thread.is_alive():
            os.write(self._bell, b".")
            self._thread.join()
        self._show("")
        reads, self._reads = self._reads, []
        return reads

    def close(self) -> None:
        self.hand_over()
        os.close(self._rung)
        os.close(self._bell)
        with suppress(termios.error):
            if termios.tcgetattr(_STDIN) != self.modes:
                _write(_STOP_MARKING)
                termios.tcsetattr(_STDIN, termios.TCSANOW, self.modes)

    def _uncooked(self, ahead: bytes) -> bytes:
        """The terminal has made a line feed of Enter. Any others are a paste's line breaks."""
        is_enter = self.modes[tty.IFLAG] & termios.ICRNL and re.fullmatch(b"[^\n]*\n", ahead)
        return ahead[:-1] + b"\r" if is_enter else ahead

    def _echo(self) -> None:
        with suppress(OSError):
            while self._rung not in select.select([_STDIN, self._rung], [], [])[0] and (
                data := os.read(_STDIN, _READ_BYTES)
            ):
                self._take(data)

    def _take(self, data: bytes) -> None:
        self._reads.append(data)
        # The last reads are enough to fill a line, however large a paste is.
        typed = b"".join(self._reads[-200:])[-4096:].decode(errors="ignore")
        self._show(sketch(typed, os.get_terminal_size(_STDERR).columns))

    def _show(self, line: str) -> None:
        if line != self._shown:
            self._shown = line
            _write(_ERASE_LINE + line)


@contextmanager
def echoing_early() -> Iterator[EarlyEcho]:
    """However this block ends, the terminal is left as it was found."""
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    echo = EarlyEcho()
    try:
        echo.start()
        yield echo
    finally:
        echo.close()


def _write(text: str) -> None:
    # The terminal may be gone.
    with suppress(OSError):
        os.write(_STDERR, text.encode())
