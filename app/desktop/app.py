"""The Textual application. It is only a client: sessions run in the worker."""

import asyncio
import signal
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

import roost.themes
from roost.app.client.away import Absence
from roost.app.client.connection import Service
from roost.app.client.editor import run_editor
from roost.app.client.picker import Picked, Picker
from roost.app.client.preflight import prepare
from roost.app.client.resuming import offer_summary, settle_target
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Said
from roost.app.client.worktree_exit import end_session
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.runtime import Runtime
from roost.app.desktop.dialog_screen import DialogScreen
from roost.app.desktop.early_keys import EarlyKeys
from roost.app.desktop.look import ThemedApp
from roost.app.desktop.main_screen import MainScreen
from roost.app.desktop.picker_screen import PickerScreen
from roost.app.protocol.dialogs import Answer, Dialog
from roost.app.protocol.requests import Target
from roost.app.protocol.text import printable

_LEAVING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


class Desktop(ThemedApp, inherit_bindings=False):
    CSS_PATH = sorted(Path(roost.themes.__file__).parent.glob("*.tcss"))  # type: ignore[assignment]
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    TITLE = "Roost"

    def __init__(self, launch: Launch, target: Target, prompt: str | None = None) -> None:
        super().__init__(launch)
        self.launch = launch
        self.service = Service(Runtime(launch.paths), self._show_wait)
        self.main: MainScreen | None = None
        self.failure: Exception | None = None
        self.farewell: str | None = None
        self._target = target
        self._first_prompt = prompt
        self._waiting = Static()
        self._absence = Absence()
        self._early_keys: EarlyKeys | None = EarlyKeys()

    @property
    def session(self) -> SessionClient | None:
        """The one that the user is in, or is looking at."""
        return self.main.pane.session if self.main and self.main.pane else None

    def compose(self) -> ComposeResult:
        yield self._waiting

    def on_mount(self) -> None:
        if not self.is_headless:
            for number in _LEAVING_SIGNALS:
                asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)
        self.run_worker(self._start())

    async def on_unmount(self) -> None:
        if self.session:
            await self.session.leave(end=False)
        self.service.close()

    async def on_event(self, event: events.Event) -> None:
        early = self._early_keys
        if (
            not (early and isinstance(event, (events.Key, events.Paste)))
            or event.is_forwarded
            or self.focused
        ):
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c":
            self.exit(return_code=130)
        else:
            early.take_key(event)

    async def _start(self) -> None:
        try:
            if not (session := await self._open_session()):
                self.exit(return_code=1)
                return
        except (RoostError, OSError) as error:
            self.failure = error
            self.exit(return_code=1)
            return
        self.main = MainScreen(self.launch, self)
        await self.push_screen(self.main)
        pane = await self.main.show(session)
        with suppress(RoostError):
            await offer_summary(session)
        if self._first_prompt:
            pane.composer.send_as_typed(self._first_prompt)
        self.reload_preferences()
        early, self._early_keys = self._early_keys, None
        self.replay(early.events if early else ())

    async def _open_session(self) -> SessionClient | None:
        if not (launch := await prepare(self.launch, self)):
            return None
        self.launch = launch
        if not (settled := await settle_target(launch, self, self.service, self._target)):
            return None
        session = SessionClient(settled[0], self, self.service)
        await session.open(settled[1])
        return session

    def on_app_blur(self) -> None:
        self._absence.begin()

    def on_app_focus(self) -> None:
        self.run_worker(self._absence.end(self.session, self.preferences.settings))

    def _show_wait(self, reason: str) -> None:
        self._waiting.update(Content(reason))
        if self.main:
            self.main.status_bar.flash(reason)

    async def show(self, target: Target, launch: Launch | None = None) -> SessionClient:
        assert self.main and self.session
        session = SessionClient(launch or self.session.launch, self, self.service)
        await session.open(target)
        await self.main.show(session)
        return session

    async def ask(self, dialog: Dialog) -> Answer:
        return await self.push_screen_wait(DialogScreen(dialog, self._early_keys))

    async def pick(self, picker: Picker) -> Picked:
        return await self.push_screen_wait(PickerScreen(picker))

    async def edit_file(self, path: Path) -> None:
        # Textual takes the terminal back only if the block ends without an exception.
        with nullcontext() if self.is_headless else self.suspend():
            failure = run_editor(path, self.launch.env)
        if failure:
            raise RoostError(failure)

    async def copy(self, text: str) -> str:
        return await self.terminal.copy(text)

    @property
    def can_show_warnings(self) -> bool:
        return self.session is not None

    def show_warning(self, text: str) -> None:
        assert self.session
        self.session.note("warning", text)

    async def quit(self) -> None:
        self.farewell = await end_session(self.session) if self.session else ""
        if self.farewell is not None:
            self.exit()


def run_desktop(launch: Launch, target: Target, prompt: str | None) -> int:
    desktop = Desktop(launch, target, prompt)
    desktop.run(mouse=desktop.allows("MOUSE"))
    if desktop.failure:
        raise desktop.failure
    if desktop.farewell:
        print(printable(desktop.farewell), file=sys.stderr)
    session = desktop.session
    if session and (
        session.transcript.older or any(isinstance(entry, Said) for entry in session.transcript)
    ):
        # The terminal may be gone.
        with suppress(OSError):
            print(printable(f"Resume with: roost -r {session.id}"), file=sys.stderr)
    return desktop.return_code or 0
