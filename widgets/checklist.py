"""The model's checklist, above the prompt."""

from textual.strip import Strip

from roost.app.client.labels import checklist_rows
from roost.app.protocol.events import Status
from roost.keymaps.actions import key_for
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.parts import Span

_LOOKS = {
    "pending": ("☐ ", "muted", "text"),
    "in_progress": ("◐ ", "accent", "text bold"),
    "completed": ("✓ ", "success", "muted strike"),
}


class ChecklistView(LineWidget):
    is_wanted: bool | None = None
    """Until the user says, it shows while any step is left."""
    _rows: tuple[tuple[tuple[Span, ...], tuple[Span, ...]], ...] = ()

    def sync(self, status: Status) -> None:
        done = sum(state == "completed" for state, _ in status.checklist)
        is_wanted = done < len(status.checklist) if self.is_wanted is None else self.is_wanted
        # On a short screen a question needs the room.
        steps = status.checklist if is_wanted and not status.question else ()
        tally = ((f"{done}/{len(steps)} done · {key_for('app:toggleTodos')} hides", "muted"),)
        rows = tuple(
            (_spans(*step), tally if index == 0 else ())
            for index, step in enumerate(checklist_rows(steps))
        )
        self.display = bool(rows)
        if rows != self._rows:
            self._rows, self.styles.height = rows, len(rows)
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.strip_of(*(self._rows[y] if y < len(self._rows) else ((), ())))


def _spans(state: str, text: str) -> tuple[Span, ...]:
    sign, colour, look = _LOOKS[state]
    return (sign, colour), (" ".join(text.split()), look)
