"""The panel that Space opens under the list."""

import time
from collections.abc import Iterator

from textual.content import Content
from textual.widget import Widget

from roost.app.client.agents.peek import Peek
from roost.app.protocol.dialogs import Prose
from roost.app.protocol.text import printable, revealed
from roost.keymaps.actions import key_for
from roost.widgets.render.bodies import body_parts
from roost.widgets.render.parts import Gap, Part, Text, chunks
from roost.widgets.row_view import RowView, Scroller
from roost.widgets.viewport import ShortDocument


class PeekPanel(Scroller):
    BLANK = False

    def __init__(self) -> None:
        self._document = ShortDocument()
        super().__init__(self._document, inset=1)
        self.display = False
        self.shown_since = 0.0
        """When the question now in it appeared, by the monotonic clock."""
        self._subject: object = None

    def show(self, title: str, peek: Peek, subject: object, *, is_plain: bool) -> None:
        """A new `subject` starts at the top again."""
        self._document.content = list(_parts(peek, is_plain))
        self.border_title = Content(printable(title))
        self.set_class(bool(peek.question), "-asking")
        if subject != self._subject or not self.display:
            self._subject, self.shown_since = subject, time.monotonic()
            self.view.viewport.top = self.view.viewport.start
        self.display = True
        self.view.redraw()
        self._fit()

    def on_row_view_scrolled(self, message: RowView.Scrolled) -> None:
        message.stop()
        self._fit()

    def _fit(self) -> None:
        viewport = self.view.viewport
        if viewport.width and isinstance(self.parent, Widget):
            room = max(self.parent.size.height * 3 // 5, 3)
            self.styles.height = viewport.count_rows(room) + self.styles.gutter.height
            more = f"↓ more: {key_for('scroll:pageDown')}" if viewport.has_more(1) else ""
            self.border_subtitle = Content(more)


def _parts(peek: Peek, is_plain: bool) -> Iterator[Part]:
    if peek.question:
        yield Text((revealed(peek.question), "text bold"))
        yield from body_parts(peek.body)
    elif is_plain:
        yield from (Text((chunk, "text")) for chunk in chunks(peek.text))
    else:
        yield from body_parts((Prose(peek.text, is_markdown=True),))
    if peek.choices:
        yield Gap()
    for number, label in enumerate(peek.choices, 1):
        yield Text((revealed(label), "text"), (f"{number}. ", "accent bold"))
    yield Gap()
    yield from map(Text, peek.notes)
