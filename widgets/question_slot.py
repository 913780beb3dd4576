from typing import TYPE_CHECKING

from roost.app.protocol.events import Question
from roost.widgets.answer_guard import AnswerGuard
from roost.widgets.canvas import Unscrolled
from roost.widgets.prompt import Prompt

if TYPE_CHECKING:
    from roost.widgets.dialog import DialogView

_SPARE_ROWS = 6
_SECONDS_TO_SEE = 0.3


class QuestionSlot(Unscrolled):
    """Where a session's question appears."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self.question: Question | None = None
        self.view: DialogView | None = None
        self._prompt = prompt
        self._guard: AnswerGuard | None = None
        self._is_live = False

    def set_live(self, is_live: bool) -> None:
        """A question takes the focus only while its pane has the keys."""
        self.disarm()
        self._is_live = is_live
        self.call_after_refresh(self.arm_soon)

    def show(self, question: Question | None) -> None:
        if question == self.question:
            return
        self.disarm()
        self.remove_children()
        self.question, self.view, self._guard = question, None, None
        if question:
            from roost.widgets.dialog import DialogView

            self.view = DialogView(question.dialog, _SPARE_ROWS)
            self._guard = AnswerGuard(self.view, self._prompt, _SECONDS_TO_SEE)
            self.mount(self.view)
            self.call_after_refresh(self.arm_soon)

    def disarm(self) -> None:
        if self._guard:
            self._guard.disarm(moves_focus=self._is_live)

    def arm_soon(self) -> None:
        if self._guard and self._is_live:
            self._guard.arm_soon()
