"""One attempt in a comparison: its facts, over its diff."""

import time

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from roost.app.client.attempts.contest import facts_of
from roost.app.client.changes.review import Review
from roost.app.config.errors import RoostError
from roost.app.protocol.text import printable
from roost.widgets.changes.diff_view import DiffView
from roost.widgets.line_widget import LineWidget


class AttemptColumn(Widget):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self.review = review
        self.diff = DiffView(has_cursor=False)
        self._facts = [LineWidget() for _ in facts_of(review.row, None, 0)]
        self._problem = ""

    def compose(self) -> ComposeResult:
        yield from (*self._facts, self.diff)

    async def load(self) -> None:
        try:
            await self.review.load()
            self._problem = ""
        except RoostError as error:
            self._problem = str(error)
        self.draw()

    def draw(self) -> None:
        row, sheet = self.review.row, self.review.sheet
        self.border_title = Content(printable(row.label))
        for line, facts in zip(self._facts, facts_of(row, sheet, time.time()), strict=True):
            line.show(facts)
        waiting = self.review.why_empty if sheet else "Reading…"
        self.diff.show(sheet.files if sheet else [], if_empty=self._problem or waiting)
