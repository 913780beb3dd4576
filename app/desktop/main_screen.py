"""The main screen: the panes, the footer, and the keys that belong to no pane."""

import time
from typing import cast

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.screen import Screen

from roost.app.client.attention import Attention
from roost.app.client.commands.help import help_picker, palette_picker
from roost.app.client.front_end import FrontEnd
from roost.app.client.picker import Picker
from roost.app.client.session import SessionClient
from roost.app.config.launch import Launch
from roost.app.desktop.deck import Deck
from roost.app.desktop.layout import TWO_PANES, Layout
from roost.keymaps.actions import key_for
from roost.widgets.keys import KeyedApp, handlers, live_contexts, perform
from roost.widgets.pane import Pane
from roost.widgets.row_view import RowView
from roost.widgets.session_pane import SessionPane
from roost.widgets.status_bar import FLASH_SECONDS, StatusBar
from roost.widgets.status_line import StatusLineView


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    key_contexts = ("Global",)
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (TWO_PANES, "-wide")]  # noqa: RUF012

    def __init__(self, launch: Launch, front_end: FrontEnd) -> None:
        super().__init__()
        self.deck = Deck(Layout())
        self.status_bar = StatusBar()
        self._status_line = StatusLineView(self.status_bar)
        self._attention = Attention(lambda: cast(KeyedApp, self.app).last_key)
        self._launch = launch
        self._front_end = front_end
        self._quit_offer = ("", 0.0)

    @property
    def pane(self) -> SessionPane | None:
        """The session that has the keys, or else the one in the middle."""
        panes = (self.deck.current, self.deck.panes.get("main"))
        return next((pane for pane in panes if isinstance(pane, SessionPane)), None)

    def compose(self) -> ComposeResult:
        yield self.deck
        yield self._status_line
        yield self.status_bar

    async def show(self, session: SessionClient) -> SessionPane:
        """Put a session in place of the current one, which is let go of."""
        previous = self.pane
        await self.deck.add(pane := SessionPane(session))
        self.deck.put((previous and self.deck.slot_of(previous)) or "main", pane, focus=True)
        if previous:
            await self.deck.discard(previous)
            if previous.session.id != session.id:
                await previous.session.leave(end=False)
        return pane

    def on_screen_suspend(self) -> None:
        if self.deck.current:
            self.deck.current.give_up_keys()

    def on_screen_resume(self) -> None:
        if self.deck.current:
            self.deck.current.take_keys()

    def on_pane_synced(self) -> None:
        if self.deck.current:
            self.deck.current.describe(self.status_bar)
        pane = self.pane
        self._status_line.follow(pane.session if pane and pane.display else None)
        if pane and pane.is_current:
            self._attention.follow(pane.session)
        else:
            self._attention.stop()

    def on_prompt_changed(self) -> None:
        self._status_line.refollow()

    def on_pane_flashed(self, message: Pane.Flashed) -> None:
        self.status_bar.flash(message.text)

    def on_row_view_selected(self, message: RowView.Selected) -> None:
        self.run_worker(self._copy(message.text))

    async def _copy(self, text: str) -> None:
        self.status_bar.flash(await self._front_end.copy(text))

    def action_app_interrupt(self) -> None:
        if not (self.deck.current and self.deck.current.cancel()):
            self._quit_on_second_press("app:interrupt")

    def action_app_exit(self) -> None:
        if self.deck.current and self.deck.current.has_draft:
            raise SkipAction
        self._quit_on_second_press("app:exit")

    def _quit_on_second_press(self, action: str) -> None:
        offered, when = self._quit_offer
        if offered == action and time.monotonic() - when < FLASH_SECONDS:
            self.run_worker(self._front_end.quit())
            return
        self._quit_offer = action, time.monotonic()
        effect = "stop the turn and quit" if self.pane and self.pane.session.is_working else "quit"
        self.status_bar.flash(f"Press {key_for(action)} again to {effect}.")

    def action_app_toggle_transcript(self) -> None:
        if not (self.pane and self.pane.is_current):
            raise SkipAction
        self.pane.viewer.toggle()

    def action_app_help(self) -> None:
        self._offer(help_picker(live_contexts(self), has_commands=self._can("command:help")))

    def action_app_palette(self) -> None:
        self._offer(palette_picker(live_contexts(self), self._can))

    def _can(self, action: str) -> bool:
        return bool(handlers(self, action))

    def _offer(self, actions: Picker) -> None:
        async def offer() -> None:
            if item := (await self._front_end.pick(actions)).item:
                self.call_later(perform, self, item.id)

        self.run_worker(offer())

    def action_app_redraw(self) -> None:
        self.refresh(layout=True)

    def action_app_suspend(self) -> None:
        self.app.action_suspend_process()
