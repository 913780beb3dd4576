"""Where a session's question appears, without ever taking a key that was meant for the prompt."""

import time

from textual.containers import VerticalGroup
from textual.timer import Timer

from roost.app.protocol.events import Question
from roost.widgets.dialog import DialogView
from roost.widgets.prompt import Prompt

_SPARE_ROWS = 6
_SECONDS_TO_SEE = 0.3
_PAUSE_SECONDS = 0.6
# Someone with half a sentence written is more likely to be thinking than finished.
_PAUSE_SECONDS_IN_DRAFT = 1.5


class QuestionSlot(VerticalGroup):
    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self.question: Question | None = None
        self.view: DialogView | None = None
        self._prompt = prompt
        self._timer: Timer | None = None

    def show(self, question: Question | None) -> None:
        if question == self.question:
            return
        self.disarm()
        self.question = question
        self.view = DialogView(question.dialog, _SPARE_ROWS) if question else None
        self.remove_children()
        if self.view:
            self.view.disabled = True
            self.mount(self.view)
            self.call_after_refresh(self.arm_soon)

    def disarm(self) -> None:
        """Keys go to the prompt, and none can answer."""
        if self._timer:
            self._timer.stop()
        self.screen.set_focus(self._prompt, scroll_visible=False)
        if self.view:
            self.view.disabled = True

    def arm_soon(self) -> None:
        """Call once the question has been drawn."""
        self._check_in(_SECONDS_TO_SEE)

    def _check_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(seconds, self._arm_if_typing_has_paused)

    def _arm_if_typing_has_paused(self) -> None:
        if not self.view:
            return
        pause = _PAUSE_SECONDS_IN_DRAFT if self._prompt.text else _PAUSE_SECONDS
        if (remaining := self._prompt.last_key + pause - time.monotonic()) > 0:
            if self._prompt.text:
                self.view.wait_for_pause()
            self._check_in(remaining)
        else:
            self.view.disabled = False
            self.view.take_focus()
