"""The inbox as a list that answers. It opens only when the user asks for it."""

import math
import time
from functools import partial

from msgspec.structs import replace

from roost.app.client.agents.peek import numbered_answer
from roost.app.client.changes.words import clock_label
from roost.app.client.connection import Service
from roost.app.client.following import following_rows
from roost.app.client.front_end import FrontEnd
from roost.app.client.inbox.items import Waiting, waiting_in
from roost.app.client.picker import Item, Picker, Preview, Tab, Verb
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Answer, Body, Prose, Table
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import ListRows, Row
from roost.app.protocol.topics.inbox import ALWAYS, ForeseeAlways

# A key that is on its way when an item slides under the cursor was meant for the one before.
_SECONDS_TO_SEE = 0.3
_PUT_OFF = "later"


class Inbox:
    def __init__(self, service: Service, front_end: FrontEnd) -> None:
        self._service = service
        self._front_end = front_end
        self._waiting: list[Waiting] = []
        self._items: list[Item] = []
        self._answered: set[tuple[str, int]] = set()
        self._appeared: dict[str, float] = {}
        """When each item was listed, or last slid under the cursor."""
        self._picker = Picker("Inbox", self._tabs, context="Inbox", previews_are_evidence=True)

    async def open(self) -> None:
        async with following_rows(self._service, self._take):
            await self._front_end.pick(self._picker)

    def _take(self, rows: list[Row]) -> None:
        unanswered = (r for r in rows if r.question and (r.id, r.question.id) not in self._answered)
        waiting, picker = waiting_in(unanswered), self._picker
        if [each.ticket for each in waiting] == [each.ticket for each in self._waiting]:
            return
        before = picker.item
        self._waiting, self._items = waiting, [*map(self._item, waiting)]
        picker.refresh()
        now = time.monotonic()
        self._appeared = {item.id: self._appeared.get(item.id, now) for item in self._items}
        if picker.item and not (before and before.id == picker.item.id):
            self._appeared[picker.item.id] = now

    def _need_seen(self, item: Item, seconds: float) -> None:
        if self._front_end.event_time - self._appeared.get(item.id, math.inf) < seconds:
            raise RoostError("This one had only just appeared, so it was not answered.")

    def _item(self, waiting: Waiting) -> Item:
        return Item(
            waiting.ticket.partition("+")[0],
            waiting.headline,
            f"{waiting.names} · since {clock_label(waiting.first.blocked_since)}",
            f"×{len(waiting.askers)}" if len(waiting.askers) > 1 else "",
            partial(self._preview, waiting),
            value=waiting,
            # A key answers at once, so what it answers must not wait for a busy worker.
            glimpse=_question(waiting),
        )

    def _tabs(self) -> list[Tab]:
        verbs = [
            Verb("select:accept", "open", self._open_item),
            *(
                Verb(f"inbox:{id}", id, partial(self._answer_with, id), suits=partial(_offers, id))
                for id in ("yes", ALWAYS, "no")
                if any(waiting.choice(id) for waiting in self._waiting)
            ),
            *(Verb(f"inbox:choice{n}", "", partial(self._choose, n)) for n in range(1, 5)),
        ]
        sessions = sum(len(waiting.askers) for waiting in self._waiting)
        intro = f"{counted(sessions, 'session')} waiting, oldest first" if sessions else ""
        return [Tab(self._items, verbs=verbs, intro=intro, empty="Nothing is waiting for you.")]

    async def _preview(self, waiting: Waiting) -> Preview:
        return _question(waiting, await self._also_cleared(waiting))

    async def _also_cleared(self, waiting: Waiting) -> str:
        if not waiting.choice(ALWAYS):
            return ""
        row, question = waiting.askers[0]
        cleared = await self._service.request(ForeseeAlways(row.session, question))
        others = [
            f"{' '.join(other.headline.split())[:200]} ({', '.join(names)})"
            for other in self._waiting
            if other.ticket != waiting.ticket
            if (names := [asker.label for asker, _ in other.askers if asker.id in cleared])
        ]
        return f"That rule also clears: {'; '.join(others)}" if others else ""

    async def _open_item(self, item: Item) -> None:
        # Of two Enters typed ahead, the second would approve.
        self._need_seen(item, 0)
        await self._answer_in_full(item)

    async def _answer_with(self, id: str, item: Item) -> None:
        waiting: Waiting = item.value
        if not (choice := waiting.choice(id)):
            raise RoostError(f"This one has no “{id}”. Choose by its number, or open it.")
        await self._choose(waiting.dialog.choices.index(choice) + 1, item)

    async def _choose(self, number: int, item: Item) -> None:
        waiting: Waiting = item.value
        self._need_seen(item, _SECONDS_TO_SEE)
        if number > len(waiting.dialog.choices):
            raise RoostError(f"It has no choice {number}.")
        answer = numbered_answer(waiting.dialog, number)
        # A short screen may have hidden what else the rule would run.
        if answer and not (answer.choice == ALWAYS and await self._also_cleared(waiting)):
            await self._respond(waiting, answer)
        else:
            await self._answer_in_full(item, number - 1)

    async def _answer_in_full(self, item: Item, selected: int = 0) -> None:
        waiting: Waiting = item.value
        also = await self._also_cleared(waiting)
        body: tuple[Body, ...] = (*waiting.dialog.body, *([Prose(also)] if also else []))
        # Here Esc puts a question off. Explaining and editing belong to the session's own screen.
        dialog = replace(
            waiting.dialog,
            title=f"{waiting.names}: {waiting.dialog.title}",
            body=body,
            selected=selected,
            dismissal=_PUT_OFF,
            explainable=False,
            file="",
        )
        if (answer := await self._front_end.ask(dialog)).choice != _PUT_OFF:
            await self._respond(waiting, answer)

    async def _respond(self, waiting: Waiting, answer: Answer) -> None:
        failures = []
        for (row, question), response in zip(
            waiting.askers, waiting.responses(answer), strict=True
        ):
            try:
                await self._service.request(response)
                self._answered.add((row.id, question))
            except RoostError as error:
                failures.append(f"{row.label}: {error}")
        self._take(await self._service.request(ListRows()))
        # The first one's rule settles the others before their answers arrive.
        if failures and not (answer.choice == ALWAYS and len(failures) < len(waiting.askers)):
            raise RoostError(" ".join(failures))


def _offers(id: str, item: Item) -> bool:
    return bool(item.value.choice(id))


def _question(waiting: Waiting, afterword: str = "") -> Preview:
    dialog = waiting.dialog
    choices = [f"{n}. {choice.label}" for n, choice in enumerate(dialog.choices, 1)]
    return (
        Table(f"{waiting.names}: {dialog.title}", ()),
        *dialog.body,
        Prose("\n".join(filter(None, (dialog.reason, *choices, afterword)))),
    )
