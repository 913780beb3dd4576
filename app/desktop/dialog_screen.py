from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen

from roost.app.protocol.dialogs import Answer, Dialog
from roost.widgets.dialog import DialogView
from roost.widgets.keys import bindings


class DialogScreen(ModalScreen[Answer]):
    """A dialog that the client itself asks, such as the first run's."""

    AUTO_FOCUS = ""
    BINDINGS = [*bindings("Scroll", priority=True), Binding("ctrl+c", "give_up", priority=True)]  # noqa: RUF012

    def __init__(self, dialog: Dialog) -> None:
        super().__init__()
        self._view = DialogView(dialog, spare_rows=0)

    def compose(self) -> ComposeResult:
        yield self._view

    def on_mount(self) -> None:
        self._view.take_focus()

    def on_resize(self) -> None:
        self._view.fit()

    def on_dialog_view_answered(self, message: DialogView.Answered) -> None:
        if self.is_active:
            self.dismiss(message.answer)

    def action_give_up(self) -> None:
        self._view.action_confirm_dismiss()

    def action_scroll_page_up(self) -> None:
        self._view.body.view.scroll_pages(-1)

    def action_scroll_page_down(self) -> None:
        self._view.body.view.scroll_pages(1)

    def action_scroll_top(self) -> None:
        self._view.body.view.scroll_to_place(self._view.body.view.viewport.start)

    def action_scroll_bottom(self) -> None:
        self._view.body.view.scroll_to_place(None)
