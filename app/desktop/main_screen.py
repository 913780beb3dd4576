"""The main screen: the panes, and the footer, help and palette around them."""

from typing import cast

from textual.actions import SkipAction
from textual.app import ComposeResult

from roost.app.client.agents.view import AgentView
from roost.app.client.attention import Attention
from roost.app.client.picker import Picker
from roost.app.desktop.bursts import Bursts
from roost.app.desktop.review_screen import ReviewScreen
from roost.widgets.keys import KeyedApp, handlers, live_contexts, perform
from roost.widgets.row_view import RowView
from roost.widgets.status_line import StatusLineView


class MainScreen(ReviewScreen, inherit_bindings=False):
    key_contexts = ("Global",)

    def __init__(self, view: AgentView, bursts: Bursts) -> None:
        super().__init__(view, bursts)
        self._status_line = StatusLineView(self.status_bar)
        self._attention = Attention(lambda: cast(KeyedApp, self.app).last_key)
        self._front_end = view.front_end

    def compose(self) -> ComposeResult:
        yield self.deck
        yield self._status_line
        yield self.status_bar

    def on_pane_synced(self) -> None:
        pane = self.pane
        self._status_line.follow(pane.session if pane and pane.display else None)
        if pane and pane.is_current:
            self._attention.follow(pane.session)
        else:
            self._attention.stop()

    def on_prompt_changed(self) -> None:
        self._status_line.refollow()

    def on_row_view_selected(self, message: RowView.Selected) -> None:
        self.run_worker(self._copy(message.text))

    async def _copy(self, text: str) -> None:
        self.status_bar.flash(await self._front_end.copy(text))

    def action_app_toggle_transcript(self) -> None:
        if not (self.pane and self.pane.is_current):
            raise SkipAction
        self.pane.viewer.toggle()

    def action_app_help(self) -> None:
        from roost.app.client.commands.help import help_picker

        self._offer(help_picker(live_contexts(self), has_commands=self._can("command:help")))

    def action_app_palette(self) -> None:
        from roost.app.client.commands.help import palette_picker

        self._offer(palette_picker(live_contexts(self), self._can))

    def _can(self, action: str) -> bool:
        return bool(handlers(self, action))

    def _offer(self, actions: Picker) -> None:
        async def offer() -> None:
            if item := (await self._front_end.pick(actions)).item:
                self.call_later(perform, self, item.id)

        self.run_worker(offer())
