import textwrap
from collections.abc import Iterator

from rich.cells import cell_len
from textual.strip import Strip
from textual.timer import Timer

from roost.app.client.labels import MODE_LABELS, context_label, cost_label, model_label, sleep_label
from roost.app.protocol.events import Status
from roost.app.protocol.text import counted
from roost.keymaps.actions import sign_for
from roost.keymaps.tables import KEYMAPS
from roost.widgets.keys import handlers, live_contexts
from roost.widgets.line_widget import LineWidget
from roost.widgets.render.parts import Span

FLASH_SECONDS = 2
_CHARACTERS_A_SECOND = 30
_MOST_FLASH_ROWS = 3
_GAP = "   "
_TOTAL_FROM_WIDTH = 120
_MODE_COLOURS = {
    "default": "muted",
    "acceptEdits": "accept_edits",
    "plan": "plan",
    "bypassPermissions": "error",
}
Chip = tuple[Span, ...]
"""Words that are shown whole or not at all."""


class StatusBar(LineWidget):
    """The footer: the mode, as many key hints as fit, and the model, context and cost."""

    _status: Status | None = None
    _facts = ""
    _total = ""
    _agents: Chip = ()
    _links: tuple[Chip, ...] = ()
    _has_status_line = False
    _flash = ""
    _flash_rows: tuple[str, ...] = ()
    _flash_timer: Timer | None = None

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.redraw, init=False)

    def sync(self, status: Status | None, facts: str = "") -> None:
        """`facts` stand at the right, after a session's own."""
        self._status, self._facts = status, facts
        self._draw()

    def set_agents(self, text: str, colour: str = "muted") -> None:
        if (agents := ((text, colour),) if text else ()) != self._agents:
            self._agents = agents
            self._draw()

    def set_total(self, total: str) -> None:
        if total != self._total:
            self._total = total
            self._draw()

    def set_extras(self, links: tuple[Chip, ...], *, has_status_line: bool) -> None:
        if (links, has_status_line) != (self._links, self._has_status_line):
            self._links, self._has_status_line = links, has_status_line
            self._draw()

    def flash(self, text: str) -> None:
        """Show a message in place of the hints, for long enough to read it."""
        if self._flash_timer:
            self._flash_timer.stop()
        self._flash = text
        seconds = max(FLASH_SECONDS, len(text) / _CHARACTERS_A_SECOND)
        self._flash_timer = self.set_timer(seconds, lambda: self.flash("")) if text else None
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def redraw(self) -> None:
        self._draw()
        super().redraw()

    def render_line(self, y: int) -> Strip:
        if not y:
            return super().render_line(y)
        return self.strip_of(tuple((row, "warning") for row in self._flash_rows[y : y + 1]), ())

    def _wrap_flash(self) -> None:
        width = max(self.size.width, 20)
        rows = textwrap.wrap(self._flash, width, max_lines=_MOST_FLASH_ROWS, placeholder="…")
        if len(rows) > 1 or len(self._flash_rows) > 1:
            self.styles.height = max(len(rows), 1)
            self.refresh()
        self._flash_rows = tuple(rows)

    def _draw(self) -> None:
        self._wrap_flash()
        if self._flash_rows:
            self.show(((self._flash_rows[0], "warning"),))
            return
        if not self.is_attached:
            return
        status = self._status
        own = (model_label(status), context_label(status), cost_label(status)) if status else ()
        total = self._total if not status or self.size.width >= _TOTAL_FROM_WIDTH else ""
        states = [*filter(None, self._states())]
        parts = [*filter(None, (*own, self._facts, total))]
        # On a phone, the mode and the way to the list matter more than the model's name.
        if status and sum(map(_width, states)) + cell_len(" · ".join(parts)) > self.size.width > 0:
            del parts[0]
        facts = " · ".join(parts)
        # Elsewhere than in the prompt, they may be the only sign of how to get back.
        is_terse = self._has_status_line and "Chat" in live_contexts(self.screen)
        hints = {} if is_terse else dict(self._hints())
        room = self.size.width - cell_len(facts) - 2 + len(_GAP) - sum(map(_width, states))
        # The way to every other key is the last hint to go.
        for action in sorted(hints, key=lambda action: not action.endswith(":help")):
            if _width(hints[action]) > room:
                del hints[action]
            else:
                room -= _width(hints[action])
        left = [span for chip in (*states, *hints.values()) for span in ((_GAP, "text"), *chip)]
        self.show(tuple(left[1:]), ((facts, "muted"),))

    def _states(self) -> Iterator[Chip]:
        if status := self._status:
            yield ((MODE_LABELS[status.mode], _MODE_COLOURS.get(status.mode, "warning")),)
            if status.tasks_running:
                yield ((counted(status.tasks_running, "task"), "accent"), (" /tasks", "muted"))
            if status.sleep:
                yield ((sleep_label(status.sleep), "accent"), (" /schedules", "muted"))
        yield self._agents
        yield from self._links

    def _hints(self) -> Iterator[tuple[str, Chip]]:
        offered = [
            (action.name, action.hint, context)
            for context in live_contexts(self.screen)
            for keymap in KEYMAPS
            if keymap.context == context
            for action in keymap.actions
            if action.hint
        ]
        for action, verb, context in offered:
            if (key := sign_for(action, context)) and handlers(self.screen, action):
                yield action, ((key, "text"), (f" {verb}", "muted"))


def _width(chip: Chip) -> int:
    return len(_GAP) + sum(cell_len(text) for text, _ in chip)
