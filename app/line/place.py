"""Where the user can be: in a session, in the list or in a shell job."""

import time
from collections.abc import Awaitable
from typing import Protocol

from roost.app.client.agents.presses import SecondPress
from roost.app.client.agents.view import AgentView
from roost.app.client.attempts.opening import compare
from roost.app.client.changes.opening import open_review
from roost.app.client.changes.review import Review
from roost.app.client.commands.help import help_picker, palette_picker
from roost.app.client.composing.composer import HANDLERS, Composer
from roost.app.client.inbox.picker import Inbox
from roost.app.client.picker import Picker
from roost.app.line.editor import Editor
from roost.app.line.stage import Stage
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for

LISTENING_SECONDS = 10
"""How long a second press may take: the request for it has to be heard first."""


class Navigator(Protocol):
    stage: Stage
    view: AgentView

    def ring(self) -> None: ...

    async def attach(self, row: Row) -> None: ...

    async def open_list(self) -> None: ...

    async def go_back(self) -> None: ...


class Place(Editor):
    def __init__(self, navigator: Navigator, composer: Composer) -> None:
        super().__init__(navigator.stage, composer)
        self.navigator, self.view = navigator, navigator.view
        self._second_press = SecondPress(LISTENING_SECONDS)
        self.actions |= {
            "app:help": lambda: self._offer(
                help_picker(self._tables, has_commands=self.can("command:help"))
            ),
            "app:palette": lambda: self._offer(palette_picker(self._tables, self.can)),
            "app:inbox": lambda: Inbox(self.view.service, self.view.front_end).open(),
            "app:changes": self._review,
            "app:attempts": lambda: compare(
                self.row, self.view.launch, self.view.service, self.view.front_end
            ),
            "app:interrupt": lambda: self.cancel() or self._leave_on_second_press("app:interrupt"),
            "app:exit": lambda: not self.has_text and self._leave_on_second_press("app:exit"),
        }
        for action in ("chat:clearInput", "chat:clearScreen", "app:redraw"):
            self.actions[action] = self.describe

    @property
    def is_current(self) -> bool:
        return self.stage.place is self

    @property
    def row(self) -> Row | None:
        """The one that the user is in, or has selected."""
        return self.view.listing.row

    @property
    def is_background(self) -> bool:
        """Whether it is a row that goes on without this terminal."""
        return False

    async def enter(self) -> None:
        """The user has come here."""

    async def leave(self) -> None:
        """The user has gone elsewhere. Its work goes on."""

    async def close(self) -> None:
        self.composer.close()

    def describe(self) -> None:
        """Say where the user is."""

    def go_out(self) -> Awaitable[None]:
        return self.view.front_end.detach() if self.is_background else self.view.front_end.quit()

    def cancel(self) -> bool:
        """Do what one Ctrl+C does here. False if there was nothing to do."""
        if not self.has_text:
            return False
        self.composer.clear()
        self.flash(f"Cleared. {key_for('chat:undo')} brings it back.")
        return True

    def can(self, action: str) -> bool:
        return any(action in table for table in (self.actions, self.stage.actions, HANDLERS))

    def is_confirmed(self, action: str, effect: str) -> bool:
        if not (is_second := self._second_press.confirms(action, time.monotonic())):
            self.flash(f"Press {key_for(action)} again to {effect}.")
        return is_second

    @property
    def _tables(self) -> tuple[str, ...]:
        return *self.contexts, "Global"

    def _leave_on_second_press(self, action: str) -> Awaitable[None] | None:
        effect = "detach" if self.is_background else "quit"
        return self.go_out() if self.is_confirmed(action, effect) else None

    async def _review(self) -> None:
        if row := self.row:
            await open_review(Review(row, self.view.launch, self.view.service, self.view.front_end))

    async def _offer(self, actions: Picker) -> None:
        if item := (await self.view.front_end.pick(actions)).item:
            await self.stage.perform(item.id)
