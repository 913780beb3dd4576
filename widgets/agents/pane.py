"""What each key does in the list."""

import time
from typing import Literal

from textual.actions import SkipAction

from roost.app.client.agents.composer import Use
from roost.app.client.agents.groups import Group, More
from roost.app.client.agents.landing import land_entry
from roost.app.client.agents.peek import suggestions
from roost.app.config.errors import RoostError
from roost.app.protocol.topics.fleet import Row
from roost.widgets.agents.frame import AgentsFrame
from roost.widgets.agents.list_view import AgentList
from roost.widgets.answer_guard import key_arrival
from roost.widgets.keys import perform, place_of_key

_SECONDS_TO_SEE = 0.3
_SECONDS_FOR_MORE = 0.5


class AgentsPane(AgentsFrame):
    _opens_what_it_starts = False
    _digit: tuple[Row, int] | None = None

    def take_keys(self) -> None:
        super().take_keys()
        self.act(self.view.dispatcher.prepare_completion())

    @property
    def _row(self) -> Row:
        """The selected row, for a key that means something else without one."""
        if not (row := self.listing.row):
            raise SkipAction
        return row

    def _need_no_text(self) -> None:
        """A filter does not count: its purpose is to pick a row."""
        self.narrow()
        if self.prompt.has_text and not self.listing.filter:
            raise SkipAction

    def send(self, text: str) -> None:
        self.act(self._send(self.composer.use, self.peeked, text, self._opens_what_it_starts))

    async def _send(self, use: Use, row: Row | None, text: str, then_open: bool) -> None:
        try:
            outcome = await (self.view.reply(row, text) if row else self.view.dispatch(text))
        except (RoostError, OSError):
            self.composer.give_back_for(use, text)
            raise
        self.sync()
        if isinstance(outcome, str):
            self.flash(outcome)
        elif then_open:
            await self.navigator.attach(outcome)

    async def _open(self, row: Row, slot: Literal["main", "side"] = "main") -> None:
        await self.act_first(self.view.opening(row, lambda: self.navigator.attach(row, slot)))

    def _move(self, steps: int) -> None:
        self._take_digit()
        if self.prompt.size.height > 1 and abs(steps) == 1:
            raise SkipAction
        self.narrow()
        self.listing.move(steps, among_rows=bool(self.peeked))
        self.view.deleter.confirmation.cancel(time.monotonic())
        self.follow_selection()

    async def on_agent_list_clicked(self, message: AgentList.Clicked) -> None:
        self.listing.select(message.key)
        self.follow_selection()
        if message.is_double and (row := self.listing.row):
            await self._open(row)
        elif message.is_double:
            self.listing.toggle()
            self.sync()

    def action_agents_previous(self) -> None:
        self._move(-1)

    def action_agents_next(self) -> None:
        self._move(1)

    def action_agents_page_down(self, direction: int = 1) -> None:
        if self.peeked:
            self.peek.view.scroll_pages(direction)
        else:
            self._move(direction * max(self.rows.size.height // 2, 2))

    def action_agents_page_up(self) -> None:
        self.action_agents_page_down(-1)

    async def action_agents_accept(self) -> None:
        if self._take_digit():
            return
        if self.composer.use.purpose == "rename":
            self.act(self.tell(self.view.rename(self._row, self.prompt.text)))
            self.use_input_for(Use())
            return
        self._need_no_text()
        if row := self.listing.row:
            await self._open(row)
        else:
            self.listing.toggle()
            self.sync()

    async def action_agents_open(self, slot: Literal["main", "side"] = "main") -> None:
        self._take_digit()
        self._need_no_text()
        if self.composer.draft.cursor < len(self.composer.draft.text):
            raise SkipAction
        entry = self.listing.selected
        if isinstance(entry, More) or (isinstance(entry, Group) and entry.is_collapsed):
            self.listing.toggle()
            self.sync()
        else:
            await self._open(self._row, slot)

    async def action_agents_open_beside(self) -> None:
        await self.action_agents_open("side")

    async def action_agents_open_nth(self) -> None:
        if row := self.listing.nth_in_directory(place_of_key(self.app, "agents:openNth")):
            await self._open(row)

    def action_agents_start_and_open(self) -> None:
        if self.composer.use != Use() or self.listing.filter:
            raise SkipAction
        self._opens_what_it_starts = True
        self.composer.perform("chat:submit")
        self._opens_what_it_starts = False

    def action_agents_peek(self) -> None:
        # Without a row, a space is how a task that starts with / or ! is made plain text.
        self.use_input_for(Use() if self.peeked else Use("reply", self._row.id))
        self.announce()

    def action_peek_choose(self) -> None:
        row, number = self.peeked, place_of_key(self.app, "peek:choose")
        if not (row and row.question and number <= len(row.question.dialog.choices)):
            raise SkipAction
        # A digit on its way when the question appeared was meant for the one before.
        if key_arrival(self) - self.peek.shown_since > _SECONDS_TO_SEE:
            # It waits a moment, in case it only begins a reply such as "2 things first".
            self._digit = row, number
            self.composer.insert(str(number))
            self.set_timer(_SECONDS_FOR_MORE, self._take_digit)

    def _take_digit(self) -> bool:
        digit, self._digit = self._digit, None
        if not (digit and self.peeked and self.prompt.text == str(digit[1])):
            return False
        self.prompt.replace_all("")
        self.act(self.view.choose(*digit))
        return True

    def action_agents_suggest(self) -> None:
        text, offered = self.prompt.text, suggestions(self.peeked) if self.peeked else []
        if offered and text in ("", *offered):
            self.prompt.replace_all(offered[("", *offered).index(text) % len(offered)])
        elif not text and self.composer.use == Use():
            self.composer.offer_agents()
        else:
            raise SkipAction

    def action_agents_stop(self) -> None:
        deleter, selected = self.view.deleter, self.listing.selected
        if isinstance(selected, Group):
            self.act(self.tell(deleter.delete_group(selected)))
        elif isinstance(selected, Row):
            match deleter.press(selected, time.monotonic()):
                case "stop":
                    self.act(deleter.stop(selected))
                case "delete":
                    self.act(self.tell(deleter.delete(selected)))
            self.rows.redraw()

    def action_agents_restore(self) -> None:
        if self.composer.is_being_cleared:
            raise SkipAction
        self.act(self.tell(self.view.restore()))

    def action_agents_pin(self) -> None:
        self.act(self.view.toggle_pin(self._row))

    def action_agents_land(self) -> None:
        view, entry = self.view, self.listing.selected
        self.act(self.tell(land_entry(entry, view.launch, view.service, view.front_end)))

    def action_agents_rename(self) -> None:
        row = self._row
        self.use_input_for(Use("rename", row.id))
        self.prompt.replace_all(row.name)
        self.flash(f"Renaming {row.label}")

    async def action_agents_move_down(self, step: int = 1) -> None:
        self._need_no_text()
        await self.act_first(self.tell(self.view.reorder(step)))

    async def action_agents_move_up(self) -> None:
        await self.action_agents_move_down(-1)

    def action_chat_cycle_mode(self) -> None:
        self.view.dispatcher.cycle_mode()
        self.announce()

    async def action_app_toggle_transcript(self) -> None:
        await self._open(self._row)
        if not self.is_current:
            await perform(self.screen, "app:toggleTranscript")

    def action_agents_group(self) -> None:
        self.navigator.group(by_directory=not self.listing.is_by_directory)
        self.sync()

    async def action_agents_back(self) -> None:
        composer = self.composer
        self._take_digit()
        if self.view.deleter.confirmation.cancel(time.monotonic()):
            self.rows.redraw()
        elif composer.use != Use():
            self.use_input_for(Use())
        elif composer.vim and composer.vim.escape():
            composer.settle()
        elif not self.cancel():
            await self.act_first(self.navigator.go_back())
