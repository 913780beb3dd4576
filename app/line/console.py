"""All that line mode writes: finished lines, once each, and under them the line being typed."""

import asyncio
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from rich.cells import cell_len

from roost.app.config.line_mode import Manner
from roost.app.line import input_line
from roost.app.line.input_line import Drawn, Line
from roost.app.protocol.text import printable

_TYPING_PAUSE_SECONDS = 1.5


class Console:
    def __init__(self, manner: Manner) -> None:
        self.line: Callable[[], Line] = Line
        self.last_key = 0.0
        """By the monotonic clock."""
        self._manner = manner
        self._drawn, self._prompt = Drawn(), ""
        self._unwritten: list[str] = []
        self._parked: asyncio.TimerHandle | None = None
        self._waiting: asyncio.TimerHandle | None = None

    @property
    def size(self) -> tuple[int, int]:
        with suppress(OSError):
            if all(size := os.get_terminal_size(sys.stderr.fileno())):
                return size.columns, size.lines
        return 80, 24

    def until_pause(self, on_empty_line: float) -> float:
        """The seconds, at least, until the user has stopped typing or speaking for long enough."""
        line = self.line()
        pause = _TYPING_PAUSE_SECONDS if line.is_begun else on_empty_line
        return pause if line.is_dictated else self.last_key + pause - time.monotonic()

    def say(self, *lines: str) -> None:
        """For what the user is waiting to hear."""
        if lines:
            self._unwritten += map(self._finished, lines)
            self._park()

    def mention(self, *lines: str) -> None:
        """For what comes unasked. It waits for a pause in the typing."""
        for line in lines:
            self.signal(self._finished(line))

    def signal(self, sequence: str) -> None:
        """A bell or a mark, in its place among the lines."""
        self._unwritten.append(sequence)
        if not (self._waiting or self._parked):
            self._park_after_typing()

    def write(self, text: str) -> None:
        # The terminal may be gone.
        with suppress(OSError), open(sys.stderr.fileno(), "wb", closefd=False) as terminal:
            terminal.write(text.encode(errors="replace"))

    def refresh(self) -> None:
        """Bring the input line up to date."""
        if self._parked:
            return
        line = self.line()
        drawn = input_line.lay_out(line, *self.size)
        is_typed = line.prompt == self._prompt or (not self._prompt and len(line.before) == 1)
        change = input_line.small_change(self._drawn, drawn) if is_typed else None
        if change is None:
            self._park()
        elif change:
            self._drawn, self._prompt = drawn, line.prompt
            self.write(change)

    def keep(self, line: Line) -> None:
        """Leave what was entered in the scrollback."""
        text = line.prompt + line.before + line.after
        if self._drawn.text.replace("\n", "") == text.replace("\n", ""):
            self.write(input_line.finished(self._drawn))
            self._drawn, self._prompt = Drawn(), ""
            self._park()
        else:
            self.say(text)

    def clear(self) -> None:
        """Write all that waits, and no input line: something else is about to have the terminal."""
        self._park()
        self._flush(Line())

    def _finished(self, text: str) -> str:
        text = printable(text)
        if self._manner.source:
            text = "\n".join(_with_whole_words(line, self.size[0]) for line in text.split("\n"))
        return text + "\n"

    def _park_after_typing(self) -> None:
        if (rest := self.until_pause(0)) > 0:
            self._waiting = asyncio.get_running_loop().call_later(rest, self._park_after_typing)
        else:
            self._park()

    def _park(self) -> None:
        """Before a new line the cursor rests in column 0, which some readers take as their cue."""
        if self._waiting:
            self._waiting.cancel()
        self._waiting = None
        if not self._parked:
            self.write(input_line.erased(self._drawn))
            self._drawn, self._prompt = Drawn(), ""
            self._parked = asyncio.get_running_loop().call_later(
                self._manner.park_seconds, lambda: self._flush(self.line())
            )

    def _flush(self, line: Line) -> None:
        if self._parked:
            self._parked.cancel()
        self._drawn, self._prompt = input_line.lay_out(line, *self.size), line.prompt
        text, self._unwritten, self._parked = "".join(self._unwritten), [], None
        self.write(text + input_line.written(self._drawn))


def _with_whole_words(line: str, columns: int) -> str:
    """Readers speak a word that the terminal has wrapped as two, so it is pushed to the next row.

    Spaces do that, because a newline in a command would change what the user is approving.
    """
    if cell_len(spaced := line.expandtabs()) <= columns:
        return line
    parts, column = [], 0
    for word in re.findall(r"\S+|\s", spaced):
        size = cell_len(word)
        gap = columns - column if column + size > columns >= size else 0
        parts.append(" " * gap + word)
        column = (column + gap + size) % columns
    return "".join(parts)
