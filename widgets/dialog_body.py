"""A dialog's body. It scrolls when the screen is too short, and then says so."""

from collections.abc import Sequence
from itertools import islice

from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from roost.app.protocol.dialogs import Body
from roost.keymaps.actions import key_for
from roost.widgets.render.bodies import body_parts
from roost.widgets.render.parts import Part
from roost.widgets.row_view import Scroller


class _Document:
    sections = range(1)

    def __init__(self, body: tuple[Body, ...]) -> None:
        self.show(body)

    def show(self, body: tuple[Body, ...]) -> None:
        self._parts = list(body_parts(body))

    def parts(self, section: int) -> Sequence[Part]:
        return self._parts


class DialogBody(VerticalGroup):
    def __init__(self, body: tuple[Body, ...]) -> None:
        self._document = _Document(body)
        self._scroller, self._more = Scroller(self._document), Static(classes="reason")
        super().__init__(self._scroller, self._more)
        self.view = self._scroller.view
        self.view.viewport.top = self.view.viewport.start
        self._scroller.styles.height = 1
        self._more.display = False

    def show(self, body: tuple[Body, ...]) -> None:
        self._document.show(body)
        self.display = bool(body)
        self.view.scroll_to_place(self.view.viewport.start)

    def fit(self, room: int) -> None:
        viewport = self.view.viewport
        if not viewport.width:
            return
        needed = sum(1 for _ in islice(viewport.forwards(viewport.start), room + 1))
        self._more.display = needed > room
        self._scroller.styles.height = room - 1 if needed > room else needed
        if viewport.has_more(1):
            more = Content.styled(
                f"↓ There is more: {key_for('scroll:pageDown')}", "$roost-warning"
            )
        else:
            more = Content(f"↑ That is the end: {key_for('scroll:pageUp')}")
        self._more.update(more, layout=False)
