"""What the desktop needs of anything that it gives a place on the screen."""

import asyncio
from collections.abc import Awaitable
from typing import ClassVar

from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.waiting import wait_at_most
from roost.app.protocol.text import printable
from roost.widgets.canvas import Unscrolled
from roost.widgets.status_bar import StatusBar

_HOLD_SECONDS = 1


class Pane(Unscrolled):
    FOCUS_ON_CLICK = False
    is_current = False
    """It has the keys. No other pane may move the focus."""

    class Synced(Message):
        """What it would show in the footer may have changed."""

    class Clicked(Message):
        def __init__(self, pane: "Pane") -> None:
            super().__init__()
            self.pane = pane

    class Flashed(Message):
        """Something to say briefly in the footer."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def take_keys(self) -> None:
        self.screen.set_focus(self, scroll_visible=False)

    def give_up_keys(self) -> None:
        """Another pane, or a dialog, is about to get them."""

    def appear(self) -> None:
        """It is on screen again. A hidden pane should draw nothing and run no timer."""

    def disappear(self) -> None:
        pass

    def describe(self, footer: StatusBar) -> None:
        """Put its hints in the footer."""

    def cancel(self) -> bool:
        """Do what one Ctrl+C does here. False if there was nothing to do."""
        return False

    @property
    def has_draft(self) -> bool:
        return False

    def flash(self, text: str) -> None:
        self.post_message(self.Flashed(text))

    def report(self, error: Exception) -> None:
        self.flash(str(error))

    def announce(self) -> None:
        self.post_message(self.Synced())

    def act(self, work: Awaitable[object]) -> None:
        """Do something that talks to the worker, without holding up the keys."""

        async def report_failure() -> None:
            try:
                await work
            except (RoostError, OSError) as error:
                self.report(error)

        # The work may close this very pane.
        self.screen.run_worker(report_failure())

    async def act_first(self, work: Awaitable[object]) -> None:
        """The same, but later keys wait a moment for it, so they reach the pane that it opens."""
        done = asyncio.Event()

        async def then_release_keys() -> None:
            try:
                await work
            finally:
                done.set()

        self.act(then_release_keys())
        await wait_at_most(_HOLD_SECONDS, done.wait())

    def set_title(self, title: str) -> None:
        if self._border_title is None or self._border_title.plain != printable(title):
            self.border_title = Content(printable(title))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Around its children a pane is only a frame, whose middle rows are all alike."""
        if not self.children or crop.height < 3:
            return super().render_lines(crop)
        top, middle = super().render_lines(crop._replace(height=2))
        bottom = super().render_lines(crop._replace(y=crop.bottom - 1, height=1))
        return [top, *[middle] * (crop.height - 2), *bottom]

    def on_mouse_down(self, _: events.MouseDown) -> None:
        if not self.is_current:
            self.post_message(self.Clicked(self))


class SidePane(Pane):
    """A pane beside the session. Register one in `desktop/side_panes.py`."""

    LABEL: ClassVar[str]
    """Its name, for its title and in jump mode."""

    def follow(self, session: SessionClient | None) -> None:
        """Told which session it stands beside."""
