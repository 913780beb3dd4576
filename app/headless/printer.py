"""stdout, which carries the chosen format and nothing else, and stderr."""

import os
import select
import sys
from contextlib import suppress
from typing import Any
from uuid import uuid4

import msgspec

from roost.app.config.errors import RoostError
from roost.app.headless.options import Options
from roost.app.protocol.text import printable

Frame = dict[str, Any]


class OutputClosed(Exception):
    """Not a `RoostError`, which would be reported in a result."""


class Printer:
    def __init__(self, options: Options) -> None:
        if not sys.stdout:
            raise RoostError("stdout is closed, so there is nowhere to print the result.")
        self.session = ""
        self.options = options
        self._held: list[Frame] = []

    def control(self, frame: Frame) -> None:
        _write(msgspec.json.encode(frame))

    def step(self, frame: Frame) -> None:
        if self.options.output == "stream-json":
            self.control(self._stamped(frame))
        elif self.options.shows_steps:
            self._held.append(self._stamped(frame))

    def system(self, subtype: str, **fields: Any) -> None:
        self.step({"type": "system", "subtype": subtype, **fields})

    def settled(self, message: str, state: str) -> None:
        """For a message that no result will answer."""
        self.step({"type": "command_lifecycle", "command_uuid": message, "state": state})

    def result(self, frame: Frame) -> None:
        output, frame = self.options.output, self._stamped(frame)
        if output == "text":
            _print_plainly(frame)
        elif output == "json" and self.options.is_verbose:
            _write(msgspec.json.encode([*self._held, frame]))
        else:
            self.control(frame)

    def _stamped(self, frame: Frame) -> Frame:
        return frame | {"session_id": self.session, "uuid": frame.get("uuid") or str(uuid4())}


def _print_plainly(result: Frame) -> None:
    if result["is_error"] and "errors" not in result:
        warn(result["result"])
    elif (text := result.get("result")) is not None:
        _write(text.encode())
    for error in result.get("errors", ()):
        warn(error)


def _write(line: bytes) -> None:
    """Unbuffered, and patient with a descriptor that a parent has left non-blocking."""
    if sys.stdout.isatty():
        line = printable(line.decode()).encode()
    rest = memoryview(line + b"\n")
    while rest:
        try:
            rest = rest[os.write(sys.stdout.fileno(), rest) :]
        except BlockingIOError:
            select.select([], [sys.stdout], [])
        except OSError as error:
            raise OutputClosed(f"Cannot write to stdout: {error.strerror}.") from None


def warn(text: str) -> None:
    # With no stderr, `print` would use stdout.
    if sys.stderr:
        with suppress(OSError):
            print(printable(text), file=sys.stderr)
