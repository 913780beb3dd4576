"""The part of the main screen that moves between panes and out of them."""

import time
from collections.abc import Awaitable

from textual.actions import SkipAction
from textual.screen import Screen

from roost.app.client.agents.leaving import end_foreground
from roost.app.client.agents.presses import SecondPress
from roost.app.client.agents.view import AgentView
from roost.app.desktop.bursts import Bursts
from roost.app.desktop.compositor import Compositor
from roost.app.desktop.deck import Deck
from roost.app.desktop.herald import Herald
from roost.app.desktop.layout import SLOTS, TWO_PANES
from roost.app.desktop.side_panes import jump_keys
from roost.app.desktop.switchboard import Switchboard
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for
from roost.widgets.keys import perform
from roost.widgets.pane import Pane
from roost.widgets.row_pane import RowPane
from roost.widgets.session_pane import SessionPane
from roost.widgets.status_bar import FLASH_SECONDS, StatusBar
from roost.widgets.theming import PAINTS_BLANKS_ITSELF
from roost.widgets.transcript import TranscriptView

_DETACH_SECONDS = 0.8


class PaneScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BLANK = PAINTS_BLANKS_ITSELF
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (TWO_PANES, "-wide")]  # noqa: RUF012

    def __init__(self, view: AgentView, bursts: Bursts) -> None:
        super().__init__()
        self._compositor = Compositor()
        self.view = view
        self.deck = Deck(view.launch.paths.layout)
        self.status_bar = StatusBar()
        self.switchboard = Switchboard(self.deck, view)
        self._herald = Herald(self.switchboard, self.status_bar)
        self._bursts = bursts
        self._exit_press = SecondPress(FLASH_SECONDS)

    @property
    def pane(self) -> SessionPane | None:
        """The session that has the keys, or else the one in the middle."""
        pane = self.switchboard.row_pane
        return pane if isinstance(pane, SessionPane) else None

    def on_screen_suspend(self) -> None:
        if self.deck.current:
            self.deck.current.give_up_keys()

    def on_screen_resume(self) -> None:
        if self.deck.current:
            self.deck.current.take_keys()

    def on_pane_synced(self) -> None:
        if self.deck.current:
            self.deck.current.describe(self.status_bar)
            self._herald.sync()

    def on_pane_flashed(self, message: Pane.Flashed) -> None:
        self.status_bar.flash(message.text)

    def on_pane_clicked(self, message: Pane.Clicked) -> None:
        if slot := self.deck.slot_of(message.pane):
            message.pane.act(self.switchboard.go_to(slot))

    def on_transcript_view_row_clicked(self, message: TranscriptView.RowClicked) -> None:
        async def open_row(row: Row) -> None:
            await self.switchboard.open_list(can_return=True)
            await self.switchboard.attach(row)

        if self.pane and (row := self.view.roster.rows.get(message.row)):
            self.pane.act(open_row(row))

    async def _before_next_key(self, work: Awaitable[object]) -> None:
        if self.deck.current:
            await self.deck.current.act_first(work)

    async def action_session_leave(self) -> None:
        pane, values = self.deck.current, self.view.front_end.preferences.settings.values
        if not (isinstance(pane, RowPane) and self.view.is_allowed) or pane.has_draft:
            raise SkipAction
        if not (pane.is_background or values.left_arrow_opens_agents):
            raise SkipAction
        if not await self._bursts.is_scripted() and pane.confirm_leaving():
            self.status_bar.flash("")
            await pane.act_first(self.switchboard.open_list(can_return=True))

    async def action_app_interrupt(self) -> None:
        if not (pane := self.deck.current):
            return
        had_draft, was_needed = pane.has_draft, pane.cancel()
        # A press that interrupted or cleared counts, except where the next would end or hide work.
        is_detachable = isinstance(pane, RowPane) and pane.is_background and not had_draft
        if not was_needed or is_detachable or self.deck.slot == "list":
            await self._leave_on_second_press("app:interrupt")

    async def action_app_exit(self) -> None:
        if self.deck.current and self.deck.current.has_draft:
            raise SkipAction
        await self._leave_on_second_press("app:exit")

    async def _leave_on_second_press(self, action: str) -> None:
        pane = None if self.deck.slot == "list" else self.switchboard.row_pane
        detaches = bool(pane and pane.is_background)
        self._exit_press.seconds = _DETACH_SECONDS if detaches else FLASH_SECONDS
        if not self._exit_press.confirms(f"{action} {self.deck.slot}", time.monotonic()):
            effect = "detach" if detaches else "quit"
            rest = " Sessions keep running." if not pane else ""
            self.status_bar.flash(f"Press {key_for(action)} again to {effect}.{rest}")
            return
        self.status_bar.flash("")
        if detaches:
            await self._before_next_key(self.view.front_end.detach())
        elif isinstance(pane, SessionPane):
            pane.act(end_foreground(pane.session))
        else:
            self.run_worker(self.view.front_end.quit())

    async def action_pane_next(self, step: int = 1) -> None:
        slots = [s for s in SLOTS if s in self.deck.panes or (s == "list" and self.view.is_allowed)]
        following = slots[(slots.index(self.deck.slot) + step) % len(slots)]
        await self._before_next_key(self.switchboard.go_to(following))

    async def action_pane_previous(self) -> None:
        await self.action_pane_next(-1)

    def action_pane_zoom(self) -> None:
        self.deck.is_zoomed ^= True
        self.deck.lay_out()
        self.switchboard.preview()
        hint = f"Zoomed. {key_for('pane:zoom')} undoes it."
        self.status_bar.flash(hint if self.deck.is_zoomed else "")

    def action_pane_wider(self) -> None:
        self.deck.widen(1)

    def action_pane_narrower(self) -> None:
        self.deck.widen(-1)

    async def action_pane_close_side(self) -> None:
        await self._before_next_key(self.switchboard.close_side())

    def action_pane_jump(self) -> None:
        from roost.app.desktop.jump_screen import JumpScreen

        self.app.push_screen(JumpScreen(self.deck), self._jump)

    async def _jump(self, key: str | None) -> None:
        from roost.app.desktop.jump_screen import ACTION_KEYS, SLOT_KEYS

        if key in SLOT_KEYS:
            await self._before_next_key(self.switchboard.go_to(SLOT_KEYS[key]))
        elif label := jump_keys().get(key or ""):
            await self._before_next_key(self.switchboard.open_side(label))
        elif key in ACTION_KEYS:
            await perform(self, ACTION_KEYS[key][0])
