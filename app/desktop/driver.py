"""Textual's terminal driver, with our own parser, no polling and a chance to tidy up."""

import codecs
import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from textual.drivers import linux_driver
from textual.message import Message

from roost.app.desktop.early_echo import EarlyEcho
from roost.app.desktop.terminal_input import InputParser

ASK_BACKGROUND = "\x1b]11;?\x1b\\"
REPORT_CHANGES, STOP_REPORTING = "\x1b[?2031h", "\x1b[?2031l"
_READ_BYTES = 65_536


class _Stop(threading.Event):
    """An event that `select` can wait for."""

    def __init__(self) -> None:
        super().__init__()
        self.rung, self._bell = socket.socketpair()

    def set(self) -> None:
        super().set()
        self._bell.close()


class Driver(linux_driver.LinuxDriver):
    before_leaving: Callable[[], None] | None = None
    """Runs whenever the terminal is given back: to the shell, to an editor or for good."""
    early_echo: EarlyEcho | None = None
    """Who has the terminal until this starts."""

    def start_application_mode(self) -> None:
        self.exit_event = self._stop = _Stop()
        self._parser = InputParser()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        echo, self.early_echo = self.early_echo, None
        # Not on the thread: these keys must be in line before any dialog is.
        if echo:
            for data in echo.hand_over():
                self._take(data)
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if echo:
            self.attrs_before = echo.modes

    def stop_application_mode(self) -> None:
        if self.before_leaving:
            self.before_leaving()
        super().stop_application_mode()

    def run_input_thread(self) -> None:
        """Textual's wakes ten times a second to see whether it should stop."""
        with self._stop.rung as stop:
            while stop not in (
                ready := select.select([self.fileno, stop], [], [], self._parser.patience)[0]
            ):
                data = os.read(self.fileno, _READ_BYTES) if ready else b""
                if ready and not data:
                    return
                self._take(data)

    def _take(self, data: bytes) -> None:
        text = self._decoder.decode(data)
        for message in self._parser.feed(text) if text else self._parser.tick():
            self.process_message(message)

    def send_message(self, message: Message) -> None:
        self._loop.call_soon_threadsafe(self._app.post_message, message)

    def write(self, data: str) -> None:
        """At once: Textual's thread for this has to wait until the loop lets go of the GIL."""
        assert self._file
        rest = data.encode(self._file.encoding, "backslashreplace")
        # The terminal may be gone.
        with suppress(OSError):
            while rest:
                rest = rest[os.write(self._file.fileno(), rest) :]
