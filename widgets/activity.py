import time

from textual import events

from roost.app.client.labels import duration_label
from roost.app.protocol.events import Status
from roost.app.protocol.text import counted
from roost.keymaps.actions import key_for
from roost.widgets.keys import perform
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.parts import Span

_FRAMES = "✶✸✹✺✹✸"
_FRAME_SECONDS = 0.25


class ActivityLine(LineWidget):
    """What the session is doing. It animates only while that is work."""

    _status: Status | None = None
    is_still = False
    _unseen: int | None = None

    def on_mount(self) -> None:
        self._ticker = self.set_interval(_FRAME_SECONDS, self._draw, pause=True)

    def sync(self, status: Status, *, unseen: int | None) -> None:
        """`unseen` counts the messages since the user scrolled up, and is None if they have not."""
        self._status, self._unseen = status, unseen
        # While news keeps coming, the animation rides on its frames rather than causing more.
        self._ticker.reset()
        self._draw()

    def rest(self) -> None:
        """Stop animating until the next `sync`."""
        self._ticker.pause()

    def _draw(self) -> None:
        status = self._status
        left: tuple[Span, ...] = ()
        if status and status.working_since and not status.question:
            self._ticker.resume()
            elapsed = time.time() - status.working_since
            frame = _FRAMES[0 if self.is_still else int(elapsed / _FRAME_SECONDS) % len(_FRAMES)]
            hint = f"  {duration_label(elapsed)} · {key_for('chat:cancel')} to interrupt"
            if status.can_background and (key := key_for("task:background")):
                hint += f" · {key} to background"
            left = ((f"{frame} {status.activity or 'Working'}…", "accent"), (hint, "muted"))
        else:
            self._ticker.pause()
        news = f"{counted(self._unseen, 'new message')} · " if self._unseen else ""
        jump = f"↓ {news}Jump to bottom {key_for('scroll:bottom')}"
        self.show(left, () if self._unseen is None else ((jump, "warning"),))

    def on_click(self, event: events.Click) -> None:
        if self._unseen is not None:
            self.screen.call_later(perform, self.screen, "scroll:bottom")
