"""A pane that shows one row of the list in full: a session, or a shell job."""

import time

from textual.actions import SkipAction

from roost.app.client.agents.presses import LeftArrowGuard
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import sign_for
from roost.widgets.pane import Pane


class RowPane(Pane):
    was_entered = False
    """Until it has had the keys it is only a preview, with nothing of the user's in it."""

    def __init__(self) -> None:
        super().__init__()
        self._guard = LeftArrowGuard()

    @property
    def session_id(self) -> str:
        raise NotImplementedError

    @property
    def is_background(self) -> bool:
        return True

    @property
    def emptied_at(self) -> float:
        """When its input last lost its text, by the monotonic clock."""
        return 0

    def show_row(self, row: Row) -> None:
        self.set_title(row.label)

    async def attach(self) -> None:
        """The user has come into it."""

    async def detach(self) -> None:
        """The user has left it. Its work goes on."""

    async def close(self) -> None:
        """It is leaving the screen for good."""

    def confirm_leaving(self) -> bool:
        """Whether the ← just pressed should open the list. If not, it may ask for another."""
        if self.has_draft:
            raise SkipAction
        verdict = self._guard.press(time.monotonic(), self.emptied_at)
        if verdict == "ask":
            purpose = "go back to agents" if self.is_background else "open agents"
            self.flash(f"Press {sign_for('session:leave')} again to {purpose}")
        return verdict == "leave"
