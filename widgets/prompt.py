"""Where the user writes."""

import time

from textual import events
from textual.message import Message
from textual.screen import Screen
from textual.widgets import TextArea

from roost.app.protocol.text import plain_output, printable
from roost.widgets.keys import bindings


class Prompt(TextArea):
    BINDINGS = bindings("Chat")

    class Acted(Message):
        """A key was pressed whose action is about the session rather than the text."""

        def __init__(self, action: str, text: str = "") -> None:
            super().__init__()
            self.action = action
            self.text = text

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False, placeholder="Describe a task")
        # Blinking would wake an idle screen twice a second.
        self.cursor_blink = False
        self.last_key = 0.0

    @property
    def has_text(self) -> bool:
        return self.document.end != (0, 0)

    def take_focus(self, screen: Screen[object]) -> None:
        screen.set_focus(self, scroll_visible=False)

    def take_key(self, key: events.Key) -> None:
        self.post_message(key.copy())

    def replace_all(self, text: str) -> None:
        """Unlike setting `text`, this can be undone."""
        self.history.checkpoint()
        self.move_cursor(self.replace(text, (0, 0), self.document.end).end_location)

    async def _on_key(self, event: events.Key) -> None:
        self.last_key = time.monotonic()
        # Bindings run later than typed text does, so in a burst of keys they would be out of order.
        bound = self._bindings.key_to_bindings.get(event.key)
        if bound and not (event.is_printable and self.has_text):
            event.stop()
            event.prevent_default()
            await self.run_action(bound[0].action)

    async def _on_paste(self, event: events.Paste) -> None:
        self.last_key = time.monotonic()
        event.stop()
        event.text = printable(plain_output(event.text.replace("\r\n", "\n").replace("\r", "\n")))

    def action_chat_submit(self) -> None:
        row, column = self.cursor_location
        if self.document[row][:column].endswith("\\"):
            self.move_cursor(self.replace("\n", (row, column - 1), (row, column)).end_location)
        elif (text := self.text).strip():
            self.replace_all("")
            self.post_message(self.Acted("chat:submit", text))

    def action_chat_newline(self) -> None:
        self.move_cursor(self.replace("\n", *self.selection).end_location)

    def action_chat_undo(self) -> None:
        self.undo()

    def action_chat_cancel(self) -> None:
        self.post_message(self.Acted("chat:cancel"))

    def action_chat_cycle_mode(self) -> None:
        self.post_message(self.Acted("chat:cycleMode"))

    def action_app_help(self) -> None:
        self.post_message(self.Acted("chat:submit", "/help"))

    def action_history_previous(self) -> None:
        if self.navigator.is_first_wrapped_line(self.cursor_location):
            self.post_message(self.Acted("history:previous"))
        else:
            self.action_cursor_up()

    def action_history_next(self) -> None:
        if self.navigator.is_last_wrapped_line(self.cursor_location):
            self.post_message(self.Acted("history:next"))
        else:
            self.action_cursor_down()
