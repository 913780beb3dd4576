"""Any dialog: a title, a body that scrolls, numbered choices and their fields."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Offset
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static

from roost.app.protocol.dialogs import Answer, Choice, Dialog, Field
from roost.app.protocol.text import printable, revealed
from roost.keymaps.actions import key_for
from roost.widgets.dialog_body import DialogBody
from roost.widgets.dialog_rows import ChoiceRow, FieldRow
from roost.widgets.hints import hint_rows
from roost.widgets.row_view import RowView

_COMMENT = Field("comment", "Comment")


class DialogView(Widget, can_focus=True):
    key_contexts = ("Confirmation",)
    FOCUS_ON_CLICK = False

    class Answered(Message):
        def __init__(self, view: "DialogView", answer: Answer) -> None:
            super().__init__()
            self.view = view
            self.answer = answer

    class Acted(Message):
        """A key that no choice takes, which whoever showed the dialog may act on."""

        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self, dialog: Dialog, spare_rows: int) -> None:
        """`spare_rows` is how much of the screen's height to leave to other things."""
        super().__init__()
        self.dialog = dialog
        self.body = DialogBody(dialog.body, starts_at_end=dialog.starts_at_end)
        self.pass_key_on: Callable[[events.Key], None] | None = None
        """Gets typing that answers nothing."""
        self._spare_rows = spare_rows
        self._selected = dialog.selected
        self._is_commenting = False
        self._is_wary = False
        self._rows = [
            ChoiceRow(n + 1, choice, partial(self._click, n))
            for n, choice in enumerate(dialog.choices)
        ]
        self._fields = [
            [
                FieldRow(field, choice.fields)
                for field in choice.fields or ((_COMMENT,) if choice.takes_comment else ())
            ]
            for choice in dialog.choices
        ]
        self._explanation = Static()
        self._hints = Static(classes="hints")

    def compose(self) -> ComposeResult:
        dialog = self.dialog
        yield Static(Content(revealed(dialog.title)), classes="title")
        if dialog.body:
            yield self.body
        if dialog.reason:
            yield Static(Content(revealed(dialog.reason)), classes="reason")
        yield self._explanation
        with Vertical(classes="choices"):
            for row, fields in zip(self._rows, self._fields, strict=True):
                yield row
                yield from fields
        if dialog.problem:
            yield Static(Content(printable(dialog.problem)), classes="problem")
        yield self._hints

    def on_mount(self) -> None:
        self._explanation.display = False
        self._draw()

    def arm(self, *, is_wary: bool) -> None:
        """A wary dialog highlights no choice and takes no letter, since a draft may be meant."""
        self._is_wary = is_wary and not self._open_fields()
        self.disabled = False
        self._draw()
        self.take_focus()

    def take_focus(self) -> None:
        fields = self._open_fields()
        self.screen.set_focus(fields[0].input if fields else self)

    def wait_for_pause(self) -> None:
        self._hints.update(Content("Your keys still go to the prompt. Pause typing to answer."))

    def explain(self, text: str | None) -> None:
        self._explanation.display = text is not None
        self._explanation.update(Content(printable(text or "")))

    @property
    def is_explained(self) -> bool:
        return self._explanation.display

    @property
    def highlighted(self) -> Offset:
        return self._rows[self._selected].region.offset

    def on_resize(self) -> None:
        if self._hints.size.height > 1 and not self.disabled:
            self._show_hints()
        self.fit()

    def on_row_view_scrolled(self, message: RowView.Scrolled) -> None:
        message.stop()
        self.fit()

    def fit(self) -> None:
        """Give the body the rows that the rest of the dialog and the screen can spare."""
        others = self.outer_size.height - self.body.size.height
        self.body.fit(max(self.screen.size.height - self._spare_rows - others, 2))

    @property
    def _choice(self) -> Choice:
        return self.dialog.choices[self._selected]

    def _open_fields(self) -> list[FieldRow]:
        return self._fields[self._selected] if self._choice.fields or self._is_commenting else []

    def _draw(self) -> None:
        for index, row in enumerate(self._rows):
            row.highlight(index == self._selected and not self._is_wary)
            for field in self._fields[index]:
                field.display = field in self._open_fields()
        self._show_hints()

    def watch_disabled(self, disabled: bool) -> None:
        super().watch_disabled(disabled)
        self._show_hints()

    def _show_hints(self) -> None:
        hints = () if self.disabled else _hints_for(self.dialog, self._choice)
        self._hints.update(hint_rows(hints, self.size.width or sys.maxsize))

    def _select(self, index: int, *, comment: bool = False) -> None:
        self._selected, self._is_commenting = index % len(self._rows), comment
        self._is_wary = False
        self._draw()
        self.take_focus()

    def _take(self, index: int) -> None:
        """Answer with a choice, or open its fields if it needs them filled."""
        if (row := self._rows[index]).ticked is not None:
            row.ticked = not row.ticked
            self._select(index)
            return
        if self.dialog.choices[index].fields and index != self._selected:
            self._select(index)
            return
        self._selected = index
        values = {row.field.name: row.input.value for row in self._open_fields()}
        choices = zip(self.dialog.choices, self._rows, strict=True)
        ticked = tuple(choice.id for choice, row in choices if row.ticked)
        answer = Answer(self._choice.id, values.pop(_COMMENT.name, ""), values, ticked)
        self.post_message(self.Answered(self, answer))

    def _take_action(self, action: str) -> None:
        for index, choice in enumerate(self.dialog.choices):
            if choice.action == action:
                self._take(index)
                return
        self.post_message(self.Acted(action))

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return self._is_wary and bool(character and character.isprintable())

    def on_key(self, event: events.Key) -> None:
        if self._open_fields() and not self.disabled:
            return
        is_number = event.key in map(str, range(1, len(self._rows) + 1))
        is_stray = (event.is_printable or event.key == "backspace") and not is_number
        if self.pass_key_on and (is_stray or self.disabled):
            event.stop()
            self.pass_key_on(event)
        elif is_number:
            event.stop()
            self._take(int(event.key) - 1)

    def _click(self, index: int, clicks: int) -> None:
        # One click may only have been meant to focus the window, so it takes two to answer.
        self._select(index)
        if clicks > 1 and not self._choice.fields:
            self._take(index)

    def on_input_submitted(self, message: Input.Submitted) -> None:
        if message.input is self._open_fields()[-1].input:
            self._take(self._selected)
        else:
            self.action_confirm_next_field()

    def action_confirm_accept(self) -> None:
        if self._open_fields():
            raise SkipAction
        (self._select if self._is_wary else self._take)(self._selected)

    def action_confirm_toggle(self) -> None:
        if self._choice.ticked is None or self._is_wary:
            raise SkipAction
        self._take(self._selected)

    def action_confirm_previous(self) -> None:
        self._move(-1)

    def action_confirm_next(self) -> None:
        self._move(0 if self._is_wary else 1)

    def _move(self, step: int) -> None:
        if _only_tells(self.dialog):
            self.body.view.scroll_by(step)
        self._select(self._selected + step)

    def action_confirm_yes(self) -> None:
        self._take_action("confirm:yes")

    def action_confirm_no(self) -> None:
        self._take_action("confirm:no")

    def action_confirm_dismiss(self) -> None:
        self.post_message(self.Answered(self, Answer(self.dialog.dismissal)))

    def action_confirm_next_field(self, step: int = 1) -> None:
        if self._choice.fields:
            inputs = [row.input for row in self._open_fields()]
            focused = next((index for index, field in enumerate(inputs) if field.has_focus), -step)
            self.screen.set_focus(inputs[(focused + step) % len(inputs)])
        elif self._choice.takes_comment:
            self._select(self._selected, comment=not self._is_commenting)

    def action_confirm_cycle_mode(self) -> None:
        if self._open_fields():
            self.action_confirm_next_field(-1)
        else:
            self._take_action("confirm:cycleMode")

    def action_confirm_edit_file(self) -> None:
        self.post_message(self.Acted("confirm:editFile"))

    def action_confirm_copy_link(self) -> None:
        if not self.dialog.link:
            raise SkipAction
        self.post_message(self.Acted("confirm:copyLink"))

    def action_confirm_toggle_explanation(self) -> None:
        if self._open_fields():
            raise SkipAction
        if self.dialog.explainable:
            self.post_message(self.Acted("confirm:toggleExplanation"))


def _only_tells(dialog: Dialog) -> bool:
    return [choice.id for choice in dialog.choices] == [dialog.dismissal]


def _hints_for(dialog: Dialog, choice: Choice) -> Iterator[Content]:
    commenting = "comment" if choice.takes_comment else ""
    verbs = {
        "confirm:accept": "choose" if choice.ticked is None else "tick",
        "confirm:nextField": "next field" if len(choice.fields) > 1 else commenting,
        "confirm:toggleExplanation": "explain" if dialog.explainable else "",
        "confirm:editFile": "edit" if dialog.file else "",
        "confirm:copyLink": "copy the address" if dialog.link else "",
        "confirm:dismiss": "no" if dialog.dismissal == "no" else "cancel",
    }
    if _only_tells(dialog):
        verbs = {"confirm:dismiss": "close"}
    return (
        Content.assemble((key_for(action), "$roost-text"), f" {verb}")
        for action, verb in verbs.items()
        if verb and key_for(action)
    )
