"""A dialog's body. It scrolls when the screen is too short, and then says so."""

from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from roost.app.protocol.dialogs import Body
from roost.keymaps.actions import key_for
from roost.widgets.render.bodies import body_parts
from roost.widgets.row_view import Scroller
from roost.widgets.viewport import ShortDocument


class DialogBody(VerticalGroup):
    def __init__(self, body: tuple[Body, ...], *, starts_at_end: bool = False) -> None:
        self._document = ShortDocument(body_parts(body))
        self._scroller, self._more = Scroller(self._document), Static(classes="reason")
        super().__init__(self._scroller, self._more)
        self.view = self._scroller.view
        self.view.viewport.top = None if starts_at_end else self.view.viewport.start
        self._scroller.styles.height = 1
        self._more.display = False

    def show(self, body: tuple[Body, ...]) -> None:
        self._document.content = list(body_parts(body))
        self.display = bool(body)
        self.view.scroll_to_place(self.view.viewport.start)

    def fit(self, room: int) -> None:
        viewport = self.view.viewport
        if not viewport.width:
            return
        needed = viewport.count_rows(room + 1)
        self._more.display = needed > room
        self._scroller.styles.height = room - 1 if needed > room else needed
        if viewport.has_more(1):
            more = Content.styled(
                f"↓ There is more: {key_for('scroll:pageDown')}", "$roost-warning"
            )
        else:
            more = Content(f"↑ That is the end: {key_for('scroll:pageUp')}")
        self._more.update(more, layout=False)
