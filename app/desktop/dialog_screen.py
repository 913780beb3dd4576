from textual.app import ComposeResult

from roost.app.desktop.overlay import Overlay
from roost.app.protocol.dialogs import Answer, Dialog
from roost.widgets.answer_guard import AnswerGuard, Draft
from roost.widgets.dialog import DialogView
from roost.widgets.row_view import RowView
from roost.widgets.scrolling import Scrolling


class DialogScreen(Scrolling, Overlay[Answer]):
    """A dialog that the client itself asks, such as the first run's."""

    AUTO_FOCUS = ""
    key_contexts = ("Scroll", "Global")

    def __init__(self, dialog: Dialog, draft: Draft | None) -> None:
        """With a `draft`, the user did not ask for this dialog and may be typing."""
        super().__init__()
        self._view = DialogView(dialog, spare_rows=0)
        self._guard = AnswerGuard(self._view, draft, 0.01) if draft else None

    def compose(self) -> ComposeResult:
        yield self._view

    def on_mount(self) -> None:
        if self._guard:
            self.call_after_refresh(self._guard.arm_soon)
        else:
            self._view.take_focus()

    def on_resize(self) -> None:
        self._view.fit()

    def on_dialog_view_answered(self, message: DialogView.Answered) -> None:
        if self.is_active:
            self.dismiss(message.answer)

    def action_app_interrupt(self) -> None:
        self._view.action_confirm_dismiss()

    def scrolled_view(self, direction: int) -> RowView:
        return self._view.body.view
