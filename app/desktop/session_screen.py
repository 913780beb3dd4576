"""The main screen, and the keys that belong to no pane."""

import time
from pathlib import Path

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from roost.app.client.session import SessionClient
from roost.app.desktop.clipboard import copy
from roost.app.protocol.text import printable
from roost.keymaps.actions import key_for
from roost.widgets.keys import bindings
from roost.widgets.row_view import RowView
from roost.widgets.session_pane import SessionPane
from roost.widgets.status_bar import FLASH_SECONDS, StatusBar


class SessionScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "Prompt"
    BINDINGS = bindings("Global", priority=True)
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012

    def __init__(self, session: SessionClient) -> None:
        super().__init__()
        self.pane = SessionPane(session)
        self._session = session
        self._status_bar = StatusBar()
        self._quit_offer = ("", 0.0)

    def compose(self) -> ComposeResult:
        yield self.pane
        yield self._status_bar

    def on_mount(self) -> None:
        self.pane.border_title = Content(printable(Path(self._session.status.directory).name))

    def on_resize(self) -> None:
        if self.pane.slot.view:
            self.pane.slot.view.fit()

    def on_screen_suspend(self) -> None:
        self.pane.slot.disarm()

    def on_screen_resume(self) -> None:
        self.pane.slot.arm_soon()

    def on_session_pane_synced(self) -> None:
        self._status_bar.sync(self._session.status)

    def on_row_view_selected(self, message: RowView.Selected) -> None:
        self.pane.act(self._copy(message.text))

    async def _copy(self, text: str) -> None:
        self._status_bar.flash(await copy(self.app, text, self._session.launch.env))

    def action_app_interrupt(self) -> None:
        prompt, view = self.pane.prompt, self.pane.transcript.view
        if selected := prompt.selected_text or (
            view.selection and view.selection.text(view.viewport)
        ):
            self.pane.act(self._copy(selected))
            view.clear_selection()
            prompt.move_cursor(prompt.cursor_location)
        elif self._session.is_working and not self._session.outage:
            self.pane.interrupt()
        elif prompt.text:
            prompt.replace_all("")
            self._status_bar.flash(f"Cleared. {key_for('chat:undo')} brings it back.")
        else:
            self._quit_on_second_press("app:interrupt")

    def action_app_exit(self) -> None:
        if self.pane.prompt.text:
            raise SkipAction
        self._quit_on_second_press("app:exit")

    def _quit_on_second_press(self, action: str) -> None:
        offered, when = self._quit_offer
        if offered == action and time.monotonic() - when < FLASH_SECONDS:
            self.pane.act(self._session.front_end.quit())
            return
        self._quit_offer = action, time.monotonic()
        effect = "stop the turn and quit" if self._session.is_working else "quit"
        self._status_bar.flash(f"Press {key_for(action)} again to {effect}.")

    def action_app_toggle_transcript(self) -> None:
        self.pane.transcript.toggle_all()

    def action_app_suspend(self) -> None:
        self.app.action_suspend_process()
