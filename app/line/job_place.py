"""In a shell job. What is typed goes to its terminal, and its unfinished line is the prompt."""

import asyncio
import time

from roost.app.client.agents.job import JobClient
from roost.app.client.agents.words import STATES
from roost.app.client.composing.composer import Composer
from roost.app.client.terminal_text import Pasted
from roost.app.line.input_line import Line
from roost.app.line.keyboard import Key
from roost.app.line.place import Navigator, Place
from roost.app.line.speech import output_lines
from roost.app.protocol.text import printable
from roost.keymaps.actions import key_for

_MOST_CAUGHT_UP = 20
_STILL_SECONDS = 1.5


class JobPlace(Place):
    def __init__(self, navigator: Navigator, job: JobClient) -> None:
        view = navigator.view
        super().__init__(navigator, Composer(view.launch, view.front_end, "job", ""))
        self.job = job
        self._next = 0
        """The number of the first line that has not been read."""
        self._unfinished = ""
        self._has_ended = False
        self._timer: asyncio.TimerHandle | None = None
        self.actions["session:leave"] = navigator.open_list
        job.on_change = self._read

    @property
    def contexts(self) -> tuple[str, ...]:
        return ("Session",)

    @property
    def is_background(self) -> bool:
        return True

    def line(self) -> Line:
        return Line("", self._unfinished)

    def take(self, key: Key | Pasted) -> None:
        text = key.text if isinstance(key, Pasted) else key.character
        self.stage.run(self.job.send(text.encode()))

    async def enter(self) -> None:
        self.describe()
        self._next = max(self._next, self.job.first + len(self.job.lines) - _MOST_CAUGHT_UP)
        self._read()
        await self.job.send(size=self.console.size)

    async def close(self) -> None:
        await self.job.leave()

    def describe(self) -> None:
        row = self.view.roster.rows.get(self.job.row.id, self.job.row)
        leave = f"{key_for('session:leave')} goes to the list."
        self.flash(f"Shell job: {row.command}, {STATES[row.state][0]}. {leave}")

    def cancel(self) -> bool:
        self.take(Key("ctrl+c", "\x03"))
        return not self.job.has_ended

    def _read(self) -> None:
        job = self.job
        if not self.is_current or self._has_ended:
            return
        lines = job.lines[max(self._next - job.first, 0) : None if job.has_ended else -1]
        self._next, self._has_ended = job.first + len(job.lines) - 1, job.has_ended
        if lines:
            self._unfinished = ""
            self.console.say(
                *output_lines("\n".join(lines)), *(["The job has ended."] if job.has_ended else [])
            )
        if self._timer:
            self._timer.cancel()
        # An echo is wanted at once, but a progress bar only when it has stopped.
        is_echo = time.monotonic() - self.console.last_key < _STILL_SECONDS
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(0 if is_echo else _STILL_SECONDS, self._show_unfinished)

    def _show_unfinished(self) -> None:
        text = "" if self.job.has_ended else printable(self.job.lines[-1]).expandtabs()
        self._unfinished = "".join(output_lines(text)) + " " * (len(text) - len(text.rstrip()))
        self.console.refresh()
