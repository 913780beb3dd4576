"""Line mode's `FrontEnd`. Like the desktop, it is only a client."""

import asyncio
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from roost.app.client.agents.view import AgentView
from roost.app.client.agents.words import total
from roost.app.client.connection import Service
from roost.app.client.destinations import TheList
from roost.app.client.editor import run_editor
from roost.app.client.labels import cost_label
from roost.app.client.opening import (
    LEAVING_SIGNALS,
    Opening,
    open_target,
    words_on_leaving,
)
from roost.app.client.picker import Picked, Picker
from roost.app.client.preferences import Preferences
from roost.app.client.preflight import prepare
from roost.app.client.resuming import offer_summary
from roost.app.client.session import SessionClient
from roost.app.client.terminal import Terminal
from roost.app.client.terminal_text import Pasted
from roost.app.client.worktree_exit import end_session
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch, passed_on
from roost.app.config.line_mode import Manner
from roost.app.config.waiting import wait_at_most
from roost.app.line.asking import Asking
from roost.app.line.console import Console
from roost.app.line.entries import note_lines
from roost.app.line.keyboard import Key, Keyboard
from roost.app.line.picking import Picking
from roost.app.line.places import Places
from roost.app.line.stage import Stage
from roost.app.protocol.dialogs import Answer, Dialog
from roost.app.protocol.requests import Target

_RELOAD_SECONDS = 1
_Typed = tuple[float, Key | Pasted]


class LineMode:
    places: Places

    def __init__(
        self, launch: Launch, manner: Manner, opening: Opening, prompt: str | None = None
    ) -> None:
        self.launch = launch
        self.console = Console(manner)
        self.stage = Stage(self.console, self._end)
        self.preferences = Preferences(launch)
        self.preferences.has_screen_reader = bool(manner.source)
        self.terminal = Terminal(self.preferences, self.console.write)
        self.service = Service(launch, self.stage.tell)
        self.stage.actions["app:suspend"] = self._suspend
        self.event_time = 0.0
        self._manner, self._opening, self._first_prompt = manner, opening, prompt
        self._keyboard = Keyboard(self._key_arrived, lambda: self._end(128 + signal.SIGHUP))
        self._keys: asyncio.Queue[_Typed] = asyncio.Queue()
        self._early_keys: list[_Typed] | None = []
        """Typed before there was a prompt, and kept for it."""
        self._any_key = asyncio.Event()
        self._endings: asyncio.Queue[int | BaseException] = asyncio.Queue()
        self._reloaded = 0.0
        self._farewell = ""

    def run_to_end(self) -> int:
        ending = asyncio.run(self._run())
        if isinstance(ending, BaseException):
            raise ending
        return ending

    async def _run(self) -> int | BaseException:
        for number in LEAVING_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self._end, 128 + number)
        if source := self._manner.source:
            self.console.write(f"[Screen Reader Mode: on via {source}]\n")
        self._keyboard.take()
        try:
            self.stage.run(self._start())
            self.stage.run(self._follow_keys())
            ending = await self._endings.get()
            self.stage.close()
            if hasattr(self, "places"):
                self.stage.tell("\n".join((self._farewell, self.parting_words())))
                await self.places.close()
            self.service.close()
            return ending
        finally:
            self._give_terminal_back()

    def parting_words(self) -> str:
        session, view = self.places.session, self.places.view
        cost = cost_label(session.status) if session else total(view.listing.rows)
        line = f"Cost: {cost.removeprefix('cost ')}\n" if cost else ""
        return line + words_on_leaving(session, view)

    def _end(self, ending: int | BaseException = 0) -> None:
        self._endings.put_nowait(ending)

    async def _start(self) -> None:
        # The banner is left to be heard before anything interrupts it.
        await wait_at_most(self._manner.quiet_seconds, self._any_key.wait())
        try:
            launch = await prepare(self.launch, self)
            self.launch = launch or self.launch
            if not (launch and await self.open_first(self._opening)):
                self._end(1)
                return
        except (RoostError, OSError) as error:
            self._end(error)
            return
        self._reload_preferences()
        early, self._early_keys = self._early_keys, None
        if early and self.places.current:
            self.places.current.composer.make_way()
        for typed in early or ():
            self._keys.put_nowait(typed)
        self._note_if_caught_up()

    async def open_first(self, opening: Opening) -> bool:
        """False if the user would rather not."""
        if isinstance(opening, TheList):
            await self._watch(self.launch, opening.under)
            await self.places.open_list()
        elif not isinstance(opening, Target):
            await self._watch(self.launch)
            await self.places.attach(opening)
        elif session := await open_target(self.launch, self, self.service, opening):
            await self._watch(passed_on(self.launch))
            await self.places.show(session)
            with suppress(RoostError):
                await offer_summary(session)
            if self._first_prompt:
                session.composer.send_as_typed(self._first_prompt)
        return hasattr(self, "places")

    async def _watch(self, launch: Launch, under: Path | None = None) -> None:
        view = AgentView(launch, self, self.service, under)
        await view.roster.watch()
        self.places = Places(self.stage, view)

    def _key_arrived(self, key: Key | Pasted) -> None:
        self.console.last_key = now = time.monotonic()
        self._any_key.set()
        self.stage.caught_up.clear()
        if self._early_keys is None or self.stage.focus is not self.stage.place:
            self._keys.put_nowait((now, key))
        elif isinstance(key, Key) and key.name == "ctrl+c":
            self._end(130)
        else:
            self._early_keys.append((now, key))

    async def _follow_keys(self) -> None:
        while True:
            self.event_time, key = await self._keys.get()
            # No timer does this, so that an idle screen costs nothing.
            if time.monotonic() - self._reloaded > _RELOAD_SECONDS:
                self._reload_preferences()
            await self.press(key)
            self._note_if_caught_up()

    def _note_if_caught_up(self) -> None:
        if self._early_keys is None and self._keys.empty():
            self.stage.caught_up.set()

    async def press(self, key: Key | Pasted) -> None:
        await self.stage.press(key)

    def _reload_preferences(self) -> None:
        self._reloaded = time.monotonic()
        self.preferences.refresh()
        for warning in self.preferences.take_warnings():
            self.console.mention(*note_lines("warning", warning))

    def _give_terminal_back(self) -> None:
        self.console.clear()
        self.terminal.restore()
        self._keyboard.give_back()

    @contextmanager
    def _terminal_lent(self) -> Iterator[None]:
        self._give_terminal_back()
        try:
            yield
        finally:
            self._keyboard.take()
            self.console.refresh()

    def _suspend(self) -> object:
        if self.stage.place and self.places.current and self.places.current.is_background:
            return self.detach()
        with self._terminal_lent():
            os.kill(os.getpid(), signal.SIGTSTP)
        return True

    async def ask(self, dialog: Dialog) -> Answer:
        if self._early_keys:
            await self.stage.until_typing_pauses()
        # Once it has started, what opens a dialog is the user's own key.
        if not self.stage.place and self.preferences.has_screen_reader:
            self.console.signal("\a")
        return await Asking(self.stage, self, dialog).answer()

    async def pick(self, picker: Picker) -> Picked:
        return await Picking(self.stage, self, picker).picked()

    async def copy(self, text: str) -> str:
        return await self.terminal.copy(text)

    async def edit_file(self, path: Path) -> None:
        with self._terminal_lent():
            failure = run_editor(path, self.launch.env)
        if failure:
            raise RoostError(failure)

    async def show(
        self, session: SessionClient, instead_of: str, on_replaced: Callable[[], None]
    ) -> None:
        await self.places.replace(session, instead_of, on_replaced)

    async def detach(self, *, to_list: bool = False) -> None:
        if to_list or self.places.list:
            await self.places.open_list()
        elif self.places.current:
            await self.places.current.leave()
            await self.quit()

    async def quit(self) -> None:
        session = self.places.session
        farewell = await end_session(session) if session and not session.is_background else ""
        if farewell is not None:
            self._farewell = farewell
            self._end()
