"""The agent view's state, and what can be done to the rows in it."""

import re
import time
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from roost.app.client.agents.job import JobClient
from roost.app.client.agents.listing import Listing
from roost.app.client.agents.peek import numbered_answer, written_answer
from roost.app.client.agents.presses import SecondPress
from roost.app.client.agents.roster import Roster
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.session import SessionClient
from roost.app.config.background import allows_background
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.protocol.requests import Respond
from roost.app.protocol.topics.fleet import Pin, Rename, Reply, Respawn, Row, SwapRows
from roost.keymaps.actions import key_for

if TYPE_CHECKING:
    from roost.app.client.agents.deleting import Deleter
    from roost.app.client.agents.dispatching import Dispatcher


class AgentView:
    def __init__(
        self, launch: Launch, front_end: FrontEnd, service: Service, under: Path | None = None
    ) -> None:
        self.launch = launch
        self.front_end = front_end
        self.service = service
        self.roster = Roster(service, launch)
        self.listing = Listing(self.roster.rows, launch.paths, under)
        self.origin = ""
        """The row that the user left with ←, which Esc goes back to."""
        self.notice = ""
        self._fresh_start = SecondPress(5)
        self._under = under

    def note_replaced(self, old: str, new: str) -> None:
        """Or Esc would find the session that was left gone, and quit."""
        if self.origin and old.startswith(self.origin):
            self.origin = new[: len(self.origin)]

    @cached_property
    def dispatcher(self) -> "Dispatcher":
        from roost.app.client.agents.dispatching import Dispatcher

        dispatcher = Dispatcher(self.launch, self.front_end, self.service, self.roster)
        flags = self.launch.flags
        # A revived session would not be held to these.
        dispatcher.can_resume = not (
            self._under or flags.safe_mode or flags.permission_mode or flags.settings
        )
        return dispatcher

    @cached_property
    def deleter(self) -> "Deleter":
        from roost.app.client.agents.deleting import Deleter

        return Deleter(self.service, self.launch, self.front_end)

    @property
    def is_allowed(self) -> bool:
        return allows_background(self.front_end.preferences.settings)

    def select(self, row: Row) -> None:
        self.roster.update(row)
        self.listing.select(row.id)

    async def watch(self, row: Row) -> SessionClient | JobClient:
        """It wakes nothing until it is attached."""
        if row.command:
            await (job := JobClient(row, self.service)).follow()
            return job
        launch = row.placed(replace(self.launch, flags=Flags()))
        await (session := SessionClient(launch, self.front_end, self.service)).preview(row)
        return session

    async def opening(self, row: Row, attach: Callable[[], Awaitable[None]]) -> None:
        """A row whose transcript is lost is started afresh, but only on a second try."""
        if self._fresh_start.pending(time.monotonic()) == row.id:
            self._fresh_start.cancel(time.monotonic())
            await self.service.request(Respawn(row.id, self.launch))
            await attach()
        elif row.prompt and not (row.is_loaded or row.host or Path(row.log).is_file()):
            try:
                await attach()
            except RoostError:
                self._fresh_start.offer(row.id, time.monotonic())
                key = key_for("agents:accept")
                raise RoostError(f"Press {key} again to restart this session fresh") from None
        else:
            await attach()

    async def dispatch(self, text: str) -> Row | str:
        listing = self.listing
        outcome = await self.dispatcher.enter(
            text, listing.directory if listing.is_by_directory else None
        )
        self.notice = ""
        if isinstance(outcome, Row):
            self.select(outcome)
        return outcome

    async def reply(self, row: Row, text: str) -> str:
        from roost.app.client.agents.dispatching import NEEDS_SESSION
        from roost.app.client.commands.registry import command_named

        first = re.split(r"\s", text)[0]
        # The engine has a `/mcp` of its own.
        if not row.command and first != "/mcp" and command_named(first):
            raise RoostError(NEEDS_SESSION)
        if row.question and not text.startswith("!"):
            if not (answer := written_answer(row.question.dialog, text)):
                raise RoostError(f"Pick a number, or open it with {key_for('agents:open')}.")
            await self.service.request(Respond(row.session, row.question.id, answer))
        elif await self.service.request(Reply(row.id, text, self.launch)) == "saved":
            return "It could not be delivered, so your reply was saved for when the session starts."
        return ""

    async def choose(self, row: Row, number: int) -> None:
        """Answer the question that `row` had, never one that has taken its place."""
        assert row.question
        if not (answer := numbered_answer(row.question.dialog, number)):
            raise RoostError(f"Type your answer, or open it with {key_for('agents:open')}.")
        await self.service.request(Respond(row.session, row.question.id, answer))

    async def rename(self, row: Row, name: str) -> str:
        given = await self.service.request(Rename(row.id, name := " ".join(name.split())))
        return "" if given == name else f"It is now called {given}."

    async def toggle_pin(self, row: Row) -> None:
        await self.service.request(Pin(row.id, not row.is_pinned))

    async def reorder(self, step: int) -> None:
        if (row := self.listing.row) and (other := self.listing.neighbour(step)):
            await self.service.request(SwapRows(row.id, other.id))

    async def restore(self) -> str:
        row, message = await self.deleter.restore()
        self.select(row)
        return message
