"""Who has the keys, and what a key does there."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from roost.app.client.terminal_text import Pasted
from roost.app.config.errors import RoostError
from roost.app.config.waiting import wait_at_most
from roost.app.line.console import Console
from roost.app.line.entries import note_lines
from roost.app.line.input_line import Line
from roost.app.line.keyboard import Key
from roost.keymaps.chords import ChordFollower

Handler = Callable[[], object]
"""False passes the key on. Later keys wait a moment for an awaitable, to reach what it opens."""
_HOLD_SECONDS = 1
_PAUSE_SECONDS = 0.6


class Focus:
    """Something that can have the keys."""

    def __init__(self) -> None:
        self.actions: dict[str, Handler] = {}

    @property
    def contexts(self) -> tuple[str, ...]:
        """Its key tables, innermost first."""
        return ()

    def line(self) -> Line:
        return Line()

    def intercept(self, key: Key) -> bool:
        """Offered every key first. True if it has used it."""
        return False

    def claims(self, key: Key) -> bool:
        """Whether to `take` it before the tables are asked."""
        return False

    def take(self, key: Key | Pasted) -> None:
        """What is no action."""

    def do(self, action: str) -> object:
        return action in self.actions and self.actions[action]()


class Stage:
    def __init__(self, console: Console, on_crash: Callable[[BaseException], None]) -> None:
        self.console = console
        self.place: Focus | None = None
        self.actions: dict[str, Handler] = {}
        """Those that work anywhere."""
        self.key = ""
        """The one being acted on."""
        self.caught_up = asyncio.Event()
        """Clear while keys wait their turn."""
        self._on_crash = on_crash
        self._dialogs: list[tuple[Focus, str]] = []
        self._tasks: set[asyncio.Future[object]] = set()
        self._moved = asyncio.Event()
        self._chords = ChordFollower(self._contexts, self.perform)
        console.line = lambda: self.focus.line() if self.focus else Line()

    @property
    def focus(self) -> Focus | None:
        return self._dialogs[-1][0] if self._dialogs else self.place

    @contextmanager
    def opened(self, dialog: Focus, title: str) -> Iterator[None]:
        self._dialogs.append(entry := (dialog, title))
        try:
            yield
        finally:
            was_on_top = self.focus is dialog
            self._dialogs = [other for other in self._dialogs if other is not entry]
            if was_on_top and self._dialogs:
                self.console.say(f"Back to: {self._dialogs[-1][1]}")
            self.note_move()

    def note_move(self) -> None:
        """Something is now waiting for keys."""
        self._moved.set()
        self._moved = asyncio.Event()
        self.console.refresh()

    def next_move(self) -> Awaitable[object]:
        return self._moved.wait()

    async def until_free(self) -> None:
        """A question that nobody asked for must not get keys that were meant for something else."""
        while True:
            await self.until_typing_pauses()
            if self._dialogs:
                await self.next_move()
            elif self.caught_up.is_set():
                return
            else:
                await self.caught_up.wait()

    async def until_typing_pauses(self) -> None:
        while (rest := self.console.until_pause(_PAUSE_SECONDS)) > 0:
            await asyncio.sleep(rest)

    def run(self, work: Awaitable[object]) -> asyncio.Future[object]:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._report_failure)
        return task

    def _report_failure(self, task: asyncio.Future[object]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, (RoostError, OSError)):
            self.console.say(*note_lines("error", str(error)))
        elif error:
            self._on_crash(error)

    def close(self) -> None:
        self.place = None
        self._dialogs.clear()
        for task in self._tasks:
            task.cancel()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except (RoostError, OSError) as error:
            self.console.say(*note_lines("error", str(error)))

    def tell(self, text: str) -> None:
        self.console.say(*note_lines("info", text))

    async def tell_result(self, work: Awaitable[str]) -> None:
        self.tell(await work)

    async def press(self, key: Key | Pasted) -> None:
        if not (focus := self.focus):
            return
        with self.reporting():
            if isinstance(key, Pasted) or not await self._act_on(key, focus):
                focus.take(key)
        self.console.refresh()

    async def perform(self, action: str) -> bool:
        """Do what the action's key would, and say whether anything took it."""
        result = self.focus.do(action) if self.focus else False
        if result is False and action in self.actions:
            result = self.actions[action]()
        if inspect.isawaitable(result):
            moved = asyncio.ensure_future(self.next_move())
            await wait_at_most(
                _HOLD_SECONDS,
                asyncio.wait((self.run(result), moved), return_when="FIRST_COMPLETED"),
            )
            moved.cancel()
        return result is not False

    async def _act_on(self, key: Key, focus: Focus) -> bool:
        self.key = key.name
        if await self._chords.go_on(key.name) or focus.intercept(key):
            return True
        return not focus.claims(key) and await self._chords.start(key.name)

    def _contexts(self) -> tuple[str, ...]:
        return *(self.focus.contexts if self.focus else ()), "Global"
