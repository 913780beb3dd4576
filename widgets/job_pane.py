"""A shell job's output. What is typed here goes to the job's terminal."""

from collections.abc import Sequence

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult

from roost.app.client.agents.job import JobClient
from roost.app.client.agents.words import STATES
from roost.app.protocol.topics.fleet import Row
from roost.widgets.render.parts import Part, Text
from roost.widgets.row_pane import RowPane
from roost.widgets.row_view import RowView, Scroller
from roost.widgets.scrolling import Scrolling
from roost.widgets.status_bar import StatusBar

_FRAME_SECONDS = 1 / 15


class _Output:
    def __init__(self, job: JobClient) -> None:
        self._job = job

    @property
    def sections(self) -> range:
        return range(self._job.first - 1, self._job.first + len(self._job.lines))

    def parts(self, section: int) -> Sequence[Part]:
        job = self._job
        if section < job.first:
            return [Text((job.row.command, "text bold"), ("$ ", "accent"), is_tinted=True)]
        return [Text((job.lines[section - job.first], "text"))]


class JobPane(Scrolling, RowPane, can_focus=True):
    key_contexts = ("Session", "Scroll")

    def __init__(self, job: JobClient) -> None:
        super().__init__()
        self.job = job
        self._scroller = Scroller(_Output(job), inset=1)
        self._is_frame_due = False
        job.on_change = self._schedule_frame

    @property
    def session_id(self) -> str:
        return self.job.row.session

    def compose(self) -> ComposeResult:
        yield self._scroller

    def show_row(self, row: Row) -> None:
        super().show_row(row)
        self.job.row = row
        self.announce()

    def describe(self, footer: StatusBar) -> None:
        state = STATES[self.job.row.state][0] if self.job.has_ended else "running"
        footer.sync(None, f"shell job · {state.lower()}")

    def appear(self) -> None:
        self._is_frame_due = False
        self._scroller.view.redraw()

    async def attach(self) -> None:
        await self.job.send(size=(self.size.width or 80, self.size.height or 24))

    async def close(self) -> None:
        await self.job.leave()

    def cancel(self) -> bool:
        self.act(self.job.send(b"\x03"))
        return not self.job.has_ended

    def action_app_exit(self) -> None:
        """Like Ctrl+C, it goes to the job, and a second press leaves."""
        if not self.job.has_ended:
            self.act(self.job.send(b"\x04"))
        raise SkipAction

    def on_resize(self) -> None:
        if self.is_current:
            self.act(self.attach())

    def on_key(self, event: events.Key) -> None:
        if event.character:
            event.stop()
            self.act(self.job.send(event.character.encode()))

    def on_paste(self, event: events.Paste) -> None:
        self.act(self.job.send(event.text.encode()))

    def _schedule_frame(self) -> None:
        if self.display and self.is_attached and not self._is_frame_due:
            self._is_frame_due = True
            self.set_timer(_FRAME_SECONDS, self.appear)

    def scrolled_view(self, direction: int) -> RowView:
        return self._scroller.view

    action_scroll_page_up = Scrolling.action_scroll_full_page_up
    action_scroll_page_down = Scrolling.action_scroll_full_page_down
