"""The rows of a dialog that take an answer: a choice, and a field under it."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Label, Static

from roost.app.protocol.dialogs import Choice, Field
from roost.app.protocol.text import revealed

_WIDEST_LABEL = 32


class ChoiceRow(HorizontalGroup):
    def __init__(self, number: int, choice: Choice, on_clicks: Callable[[int], None]) -> None:
        self._number, self._marker = number, Label()
        super().__init__(self._marker, Static(Content(revealed(choice.label))), classes="choice")
        self._on_clicks = on_clicks
        self.ticked = choice.ticked

    def highlight(self, is_on: bool) -> None:
        box = {None: "", False: "[ ] ", True: "[x] "}[self.ticked]
        self._marker.update(Content(f"{'❯' if is_on else ' '} {self._number}. {box}"))
        self.set_class(is_on, "-highlighted")

    def on_click(self, event: events.Click) -> None:
        self._on_clicks(event.chain)


class FieldRow(Horizontal):
    def __init__(self, field: Field, neighbours: tuple[Field, ...]) -> None:
        super().__init__(classes="field")
        self._label = Label(Content(field.label))
        longest = max(len(each.label) + 1 for each in (field, *neighbours))
        self._label.styles.min_width = min(longest, _WIDEST_LABEL)
        self.field = field
        self.input = Input(field.value, password=field.secret, select_on_focus=False)
        self.input.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.input

    def on_mount(self) -> None:
        # An input subscribes for good, which would keep it as long as the screen.
        self.screen.text_selection_started_signal.unsubscribe(self.input)
