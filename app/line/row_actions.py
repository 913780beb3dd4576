"""Acting on a row of the list. The desktop shows each result, so here it has to be said."""

import time

from msgspec.structs import replace

from roost.app.client.agents.groups import Group
from roost.app.client.agents.landing import land_entry
from roost.app.client.agents.view import AgentView
from roost.app.client.asking import ask_for_text
from roost.app.line.asking import Asking
from roost.app.line.questions import label_for
from roost.app.line.stage import Stage
from roost.app.protocol.events import Question
from roost.app.protocol.requests import Respond
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for


class RowActions:
    def __init__(self, stage: Stage, view: AgentView) -> None:
        self._stage, self._view = stage, view

    async def answer(self, row: Row, question: Question) -> None:
        # Escape only ends the peek. It must not refuse the call, as it would in the session.
        asking = Asking(self._stage, self._view.front_end, replace(question.dialog, dismissal=""))
        if (answer := await asking.answer(label_for(question.dialog))).choice:
            await self._view.service.request(Respond(row.session, question.id, answer))
            self._stage.tell(f"Answered {row.label}.")

    async def stop(self) -> None:
        deleter, selected = self._view.deleter, self._view.listing.selected
        if isinstance(selected, Group):
            self._stage.tell(await deleter.delete_group(selected))
        elif isinstance(selected, Row):
            match deleter.press(selected, time.monotonic()):
                case "stop":
                    await deleter.stop(selected)
                    again = f"{key_for('agents:stop')} again deletes"
                    stopped = "Stopped. " if selected.is_active else ""
                    self._stage.tell(f"{stopped}{again} {selected.label}.")
                case "delete":
                    self._stage.tell(await deleter.delete(selected))

    async def pin(self, row: Row) -> None:
        await self._view.toggle_pin(row)
        self._stage.tell(f"{'Unpinned' if row.is_pinned else 'Pinned'} {row.label}.")

    async def rename(self, row: Row) -> None:
        name = await ask_for_text(self._view.front_end, f"Rename {row.label}", "Name", row.name)
        if name is not None:
            self._stage.tell(await self._view.rename(row, name) or "Renamed.")

    async def reorder(self, step: int, row: Row) -> None:
        other = self._view.listing.neighbour(step)
        await self._view.reorder(step)
        side = "below" if step > 0 else "above"
        self._stage.tell(
            f"Now {side} {other.label}." if other else f"Nothing is {side} it in its group."
        )

    async def land(self) -> None:
        view, entry = self._view, self._view.listing.selected
        self._stage.tell(await land_entry(entry, view.launch, view.service, view.front_end))
