from textual.timer import Timer

from roost.app.client.labels import MODE_LABELS, context_label, cost_label, model_label
from roost.app.protocol.events import Status
from roost.keymaps.actions import key_for
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.parts import Span

FLASH_SECONDS = 2
_HINTS = (("chat:cycleMode", "mode"), ("app:help", "keys"), ("app:toggleTranscript", "unfold"))


class StatusBar(LineWidget):
    """The footer: the mode, as many key hints as fit, and the model, context and cost."""

    _status: Status | None = None
    _flash = ""
    _flash_timer: Timer | None = None

    def sync(self, status: Status) -> None:
        self._status = status
        self._draw()

    def flash(self, text: str) -> None:
        """Show a message in place of the hints, briefly."""
        if self._flash_timer:
            self._flash_timer.stop()
        self._flash = text
        self._flash_timer = self.set_timer(FLASH_SECONDS, lambda: self.flash("")) if text else None
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        if not (status := self._status):
            return
        facts = " · ".join((model_label(status), context_label(status), cost_label(status)))
        if self._flash:
            self.show(((self._flash, "warning"),))
            return
        left: list[Span] = [
            (MODE_LABELS[status.mode], "muted" if status.mode == "default" else "accent")
        ]
        for action, verb in _HINTS:
            hint = [(f"   {key_for(action)}", "text"), (f" {verb}", "muted")]
            if sum(len(text) for text, _ in left + hint) + len(facts) + 2 <= self.size.width:
                left += hint
        self.show(tuple(left), ((facts, "muted"),))
