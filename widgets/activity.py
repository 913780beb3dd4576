import time

from roost.app.client.labels import duration_label
from roost.app.protocol.events import Status
from roost.keymaps.actions import key_for
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.parts import Span

_FRAMES = "✶✸✹✺✹✸"
_FRAME_SECONDS = 0.25


class ActivityLine(LineWidget):
    """What the session is doing. It animates only while that is work."""

    _status: Status | None = None
    _is_following = True

    def on_mount(self) -> None:
        self._ticker = self.set_interval(_FRAME_SECONDS, self._draw, pause=True)

    def sync(self, status: Status, *, is_following: bool) -> None:
        self._status, self._is_following = status, is_following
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
            frame = _FRAMES[int(elapsed / _FRAME_SECONDS) % len(_FRAMES)]
            hint = f"  {duration_label(elapsed)} · {key_for('chat:cancel')} to interrupt"
            left = ((f"{frame} {status.activity or 'Working'}…", "accent"), (hint, "muted"))
        else:
            self._ticker.pause()
        self.show(
            left,
            () if self._is_following else ((f"↓ {key_for('scroll:bottom')} to follow", "warning"),),
        )
