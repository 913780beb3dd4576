"""The list's pane as it is drawn: the rows, the peek panel and the input."""

import time
from collections.abc import Awaitable
from typing import Literal, Protocol

from textual.app import ComposeResult

from roost.app.client.agents.composer import ListComposer, Use
from roost.app.client.agents.news import waiting
from roost.app.client.agents.peek import peek_at
from roost.app.client.agents.roster import Change
from roost.app.client.agents.view import AgentView
from roost.app.client.labels import MODE_LABELS
from roost.app.client.resources import Gauge
from roost.app.protocol.topics.fleet import Row
from roost.widgets.agents.list_view import AgentList
from roost.widgets.agents.peek_panel import PeekPanel
from roost.widgets.composer_view import ComposerView
from roost.widgets.pane import Pane
from roost.widgets.prompt import Prompt
from roost.widgets.status_bar import StatusBar

# Twenty busy sessions must not cause a frame each.
_FRAME_SECONDS = 0.1


class Navigator(Protocol):
    async def attach(self, row: Row, slot: Literal["main", "side"] = "main") -> None: ...

    async def go_back(self) -> None: ...

    def preview(self) -> None: ...

    def group(self, *, by_directory: bool) -> None: ...


class AgentsFrame(Pane):
    def __init__(self, view: AgentView, navigator: Navigator) -> None:
        super().__init__()
        self.view = view
        self.listing = view.listing
        self.navigator = navigator
        self.composer = ListComposer(view, self.send)
        self.prompt = Prompt(self.composer)
        self.rows = AgentList(view)
        self.peek = PeekPanel()
        self.peeked: Row | None = None
        """The row as the peek panel shows it, which is all that the user can be answering."""
        self._gauge = Gauge(view.service, self._show_peek)
        self._is_frame_due = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.peek
        yield ComposerView(self.prompt)

    def on_mount(self) -> None:
        self.view.roster.watchers.append(self._schedule_frame)
        self.rows.on_tick = self._show_peek

    def send(self, text: str) -> None:
        raise NotImplementedError

    def take_keys(self) -> None:
        self.prompt.take_focus(self.screen)

    def appear(self) -> None:
        self.sync()

    def disappear(self) -> None:
        self.rows.rest()
        self._gauge.follow(None)

    def on_unmount(self) -> None:
        self._gauge.follow(None)

    def describe(self, footer: StatusBar) -> None:
        flags, mode = self.view.dispatcher.launch.flags, self.view.dispatcher.mode
        label = MODE_LABELS[mode] if flags.permission_mode or mode != "default" else ""
        defaults = (flags.agent and f"@{flags.agent}", flags.effort, label)
        footer.sync(None, " · ".join(filter(None, defaults)))

    @property
    def has_draft(self) -> bool:
        return self.prompt.has_text

    def cancel(self) -> bool:
        had_text = self.prompt.has_text
        self.composer.clear()
        return had_text

    def sync(self) -> None:
        """Catch up with the rows, the selection and the focus."""
        self._is_frame_due = False
        self.rows.has_keys = self.is_current
        self.rows.regroup()
        if not self.display:
            return
        blocked = waiting(self.listing.rows)
        self.set_title("Agents" + (f" · {blocked} waiting" if blocked else ""))
        self.follow_selection()
        self.announce()

    def follow_selection(self) -> None:
        use, row = self.composer.use, self.listing.row
        is_same_row = row and use.row == row.id
        if not (row and self.is_current) or (use.purpose == "rename" and not is_same_row):
            use = Use()
        elif use.purpose == "reply" and not is_same_row:
            # If its row is gone, words typed on must not reach the neighbour.
            use = Use("reply", row.id) if use.row in self.view.roster.rows else Use()
        self.use_input_for(use)
        self.rows.redraw()
        self.navigator.preview()

    def use_input_for(self, use: Use) -> None:
        self.composer.turn_to(use, self.listing.row)
        self.prompt.refresh()
        self._show_peek()

    def tell(self, work: Awaitable[object]) -> Awaitable[None]:
        """The work, and then whatever it has to say."""

        async def told() -> None:
            if isinstance(outcome := await work, str) and outcome:
                self.flash(outcome)
            self.sync()

        return told()

    def _show_peek(self) -> None:
        row = self.peeked = self.listing.row if self.composer.use.purpose == "reply" else None
        self._gauge.follow(row if self.display else None)
        if not row:
            self.peek.display = False
            return
        peek = peek_at(row, self.view.launch.paths, time.time(), self._gauge.lines)
        self.peek.show(row.label, peek, (row.id, row.question), is_plain=bool(row.command))

    def _schedule_frame(self, _: list[Change]) -> None:
        if self.display and not self._is_frame_due:
            self._is_frame_due = True
            self.set_timer(_FRAME_SECONDS, self.sync)

    def on_prompt_changed(self) -> None:
        self.narrow()

    def narrow(self) -> None:
        if self.listing.narrow(self.prompt.text if self.composer.use == Use() else ""):
            self.sync()
