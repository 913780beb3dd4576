"""The Textual application. It is only a client: sessions run in the worker."""

import asyncio
import sys
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

import roost.themes
from roost.app.client.away import Absence
from roost.app.client.connection import Service
from roost.app.client.destinations import TheList
from roost.app.client.opening import (
    LEAVING_SIGNALS,
    Opening,
    open_target,
    words_on_leaving,
)
from roost.app.client.picker import Picked, Picker
from roost.app.client.preflight import prepare
from roost.app.client.resuming import case_for_summary, offer_summary
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch, passed_on
from roost.app.desktop.bursts import Bursts
from roost.app.desktop.early_keys import EarlyKeys
from roost.app.desktop.look import ThemedApp
from roost.app.desktop.preloading import preload_behind_next_request
from roost.app.protocol.dialogs import Answer, Dialog
from roost.app.protocol.requests import Target
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import Row
from roost.widgets.keys import perform

if TYPE_CHECKING:
    from roost.app.desktop.main_screen import MainScreen
    from roost.app.desktop.switchboard import Switchboard


class Desktop(ThemedApp, inherit_bindings=False):
    CSS_PATH = sorted(Path(roost.themes.__file__).parent.glob("*.tcss"))
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    TITLE = "Roost"
    key_contexts = ("Global",)

    def __init__(self, launch: Launch, opening: Opening, prompt: str | None = None) -> None:
        super().__init__(launch)
        # Roost uses neither, and each screen would style and mount a widget for both.
        self._disable_tooltips = self._disable_notifications = True
        self.launch = launch
        self.service = Service(launch, self._show_wait)
        self.main: MainScreen | None = None
        self.failure: Exception | None = None
        self.event_time = 0.0
        """When the event now being handled arrived."""
        self._last_waiting_key: events.Key | None = None
        self._farewell = ""
        self._opening = opening
        self._bursts = Bursts()
        self._first_prompt = prompt
        self._waiting, self._typed = Static(), Static()
        self._absence = Absence()
        self._early_keys: EarlyKeys | None = EarlyKeys(self._typed)

    @property
    def session(self) -> SessionClient | None:
        """The one that the user is in, or is looking at."""
        return self.main.pane.session if self.main and self.main.pane else None

    @property
    def has_keys_waiting(self) -> bool:
        """For the screen in front. Those typed during the start are the main screen's."""
        return bool(self._last_waiting_key or (self._early_keys and self.screen is self.main))

    def compose(self) -> ComposeResult:
        yield from (self._waiting, self._typed)

    def on_mount(self) -> None:
        if not self.is_headless:
            for number in LEAVING_SIGNALS:
                asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)
        self.run_worker(self._start())

    async def on_unmount(self) -> None:
        if self.main:
            self.main.view.roster.close()
            await asyncio.gather(*(pane.close() for pane in self.main.switchboard.panes.all))
        self.service.close()

    def post_message(self, message: Message) -> bool:
        if isinstance(message, events.Key) and not message.is_forwarded:
            self._bursts.note(message)
            self._last_waiting_key = message
        return super().post_message(message)

    async def on_event(self, event: events.Event) -> None:
        early = self._early_keys
        if not (early and isinstance(event, (events.Key, events.Paste))) or event.is_forwarded:
            await self._handle(event)
        elif self.focused:
            if self.screen is self.main:
                await self._release(early)
            await self._handle(event)
        elif early.is_quit(event):
            self.exit(return_code=130)
        else:
            early.take_key(event)
        if event is self._last_waiting_key:
            self._last_waiting_key = None

    async def _handle(self, event: events.Event) -> None:
        self.event_time = self._bursts.handling = event.time
        await super().on_event(event)

    async def _start(self) -> None:
        try:
            launch = await prepare(self.launch, self)
            self.launch = launch or self.launch
            if not (launch and await self.open_first(self._opening)):
                self.exit(return_code=1)
                return
        except (RoostError, OSError) as error:
            self._fail(error)
            return
        self.reload_preferences()
        # Through the queue, so that a key which is waiting there cannot get ahead of those held.
        self.call_later(self._stop_holding_keys)

    async def _stop_holding_keys(self) -> None:
        early, self._early_keys = self._early_keys, None
        if early:
            await self._release(early)
        await self._catch_up()  # Or they might be drawn only after the code has been coloured.
        self.call_after_refresh(self.preferences.hurry, False)

    async def _release(self, early: EarlyKeys) -> None:
        from roost.widgets.prompt import Prompt

        if early.events and isinstance(self.focused, Prompt):
            self.focused.composer.make_way()
        for event in early.release():
            await self._handle(event)

    async def open_first(self, opening: Opening) -> bool:
        """False if the user would rather not."""
        if isinstance(opening, Target):
            return await self._open_session(opening)
        if isinstance(opening, TheList):
            async with self._opening_screen(self.launch, opening.under) as switchboard:
                await switchboard.open_list()
        else:
            async with self._opening_screen(self.launch) as switchboard:
                await switchboard.attach(opening)
        return True

    async def _open_session(self, target: Target) -> bool:
        await preload_behind_next_request(self.service, self.launch, target)
        if not (session := await open_target(self.launch, self, self.service, target)):
            return False
        # Asked first, so that keys typed ahead need not wait for the answer, and miss the frame.
        why = await case_for_summary(session)
        async with self._opening_screen(passed_on(self.launch)) as switchboard:
            pane = await switchboard.show(session)
        with suppress(RoostError):
            await offer_summary(session, why)
        if self._first_prompt:
            pane.composer.send_as_typed(self._first_prompt)
        return True

    @asynccontextmanager
    async def _opening_screen(
        self, launch: Launch, under: Path | None = None
    ) -> AsyncIterator["Switchboard"]:
        """Fill it inside this block. It is first painted at the end, whole."""
        from roost.app.client.agents.view import AgentView
        from roost.app.desktop.main_screen import MainScreen

        view = AgentView(launch, self, self.service, under)
        await view.roster.watch()
        self.main = MainScreen(view, self._bursts)
        self.main.switchboard.on_failure = self._fail
        self.preferences.hurry(True)
        with self.batch_update():
            await self.push_screen(self.main)
            await self.main.switchboard.start()
            yield self.main.switchboard
        self.main.refresh(layout=True)

    def _fail(self, error: Exception) -> None:
        self.failure = error
        self.exit(return_code=1)

    def on_app_blur(self) -> None:
        self._absence.begin()

    def on_app_focus(self) -> None:
        self.run_worker(self._absence.end(self.session, self.preferences.settings))

    def _show_wait(self, reason: str) -> None:
        self._waiting.update(Content(reason))
        if self.main:
            self.main.status_bar.flash(reason)

    async def show(
        self, session: SessionClient, instead_of: str, on_replaced: Callable[[], None]
    ) -> None:
        assert self.main
        await self.main.switchboard.replace(session, instead_of, on_replaced)

    async def detach(self, *, to_list: bool = False) -> None:
        assert self.main
        switchboard = self.main.switchboard
        if to_list or switchboard.has_seen_list:
            await switchboard.open_list(can_return=True)
            return
        if pane := switchboard.row_pane:
            await pane.detach()
        await self.quit()

    async def action_app_suspend(self) -> None:
        """It is here rather than on the screen so that it works in a dialog."""
        from roost.widgets.row_pane import RowPane

        pane = self.main and self.main.deck.current
        if not (isinstance(pane, RowPane) and pane.is_background):
            self.action_suspend_process()
            return
        if self.screen is not self.main and not await perform(self.screen, "select:cancel"):
            await perform(self.screen, "app:interrupt")
        await pane.act_first(self.detach())

    async def ask(self, dialog: Dialog) -> Answer:
        from roost.app.desktop.dialog_screen import DialogScreen

        return await self.push_screen_wait(DialogScreen(dialog, self._early_keys))

    async def pick(self, picker: Picker) -> Picked:
        from roost.app.desktop.picker_screen import PickerScreen

        return await self.push_screen_wait(PickerScreen(picker))

    async def show_changes(self, row: Row, *, only_new: bool = False) -> None:
        assert self.main
        await self.main.show_changes(row, only_new=only_new)

    async def compare_attempts(self, row: Row | None) -> None:
        assert self.main
        await self.main.compare_attempts(row)

    async def edit_file(self, path: Path) -> None:
        from roost.app.client.editor import run_editor

        # Textual takes the terminal back only if the block ends without an exception.
        with nullcontext() if self.is_headless else self.suspend():
            failure = run_editor(path, self.launch.env)
        if failure:
            raise RoostError(failure)

    async def copy(self, text: str) -> str:
        return await self.terminal.copy(text)

    @property
    def can_show_warnings(self) -> bool:
        return self.main is not None

    def show_warning(self, text: str) -> None:
        if self.session:
            self.session.note("warning", text)
        elif self.main:
            self.main.status_bar.flash(text)

    async def quit(self) -> None:
        from roost.app.client.worktree_exit import end_session

        session = self.session
        farewell = await end_session(session) if session and not session.is_background else ""
        if farewell is not None:
            self._farewell = farewell
            self.exit()

    def _print_error_renderables(self) -> None:
        """Textual's report of a crash lists local variables, which may hold credentials."""
        if self._exception:
            report = traceback.format_exception(getattr(self._exception, "error", self._exception))
            print(printable("".join(report)), file=sys.stderr)
        else:
            super()._print_error_renderables()

    def run_to_end(self) -> int:
        self.run(mouse=self.allows("MOUSE"))
        if self.failure:
            raise self.failure
        for words in filter(None, (self._farewell, self.parting_words())):
            # The terminal may be gone.
            with suppress(OSError):
                print(printable(words), file=sys.stderr)
        return self.return_code or 0

    def parting_words(self) -> str:
        if not (main := self.main):
            return ""
        return words_on_leaving(None if main.deck.slot == "list" else self.session, main.view)
