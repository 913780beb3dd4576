"""Stopping on one press, deleting on two, and bringing back what was deleted."""

import asyncio
import time

from roost.app.client.agents.groups import Group
from roost.app.client.agents.presses import SecondPress
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import NO, Choice, Dialog, Prose
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import DeleteRow, Deletion, RestoreRow, Row, StopRow
from roost.keymaps.actions import key_for

CONFIRM_SECONDS = 2
_REPEAT_SECONDS = 0.6


class Deleter:
    def __init__(self, service: Service, launch: Launch, front_end: FrontEnd) -> None:
        self.confirmation = SecondPress(CONFIRM_SECONDS)
        self._service = service
        self._launch = launch
        self._front_end = front_end
        self._deleted: list[list[str]] = []
        self._in_order = asyncio.Lock()
        self._deaf_until = 0.0

    def press(self, row: Row, now: float) -> str:
        """What this press means: `stop`, `delete` or nothing."""
        # A held key would otherwise go on to delete the rows below.
        if now < self._deaf_until:
            self._deaf_until = now + _REPEAT_SECONDS
            return ""
        if not self.confirmation.confirms(row.id, now):
            return "stop"
        self._deaf_until = now + _REPEAT_SECONDS
        return "delete"

    async def stop(self, row: Row) -> None:
        try:
            if row.is_loaded or row.is_active:
                await self._service.request(StopRow(row.id))
        except RoostError:
            # The delete will end the session itself, so leave time for it.
            self.confirmation.offer(row.id, time.monotonic())
            raise

    async def delete(self, *rows: Row) -> str:
        async with self._in_order:
            self._deleted.append(deleted := [])
            results: list[Deletion] = []
            for row in rows:
                results.append(await self._service.request(DeleteRow(row.id, self._launch)))
                if results[-1].is_deleted:
                    deleted.append(row.id)
        kept = [result for result in results if not result.is_deleted]
        if not deleted:
            return f"Not deleted: {kept[0].message}"
        what = rows[0].label if len(rows) == 1 else counted(len(deleted), "session")
        left = results[0].message if len(rows) == 1 and results[0].left_something else ""
        rest = f"{len(kept)} kept." if kept else left
        return f"Deleted {what}. {key_for('agents:restore')} undoes it. {rest}".strip()

    async def delete_group(self, group: Group) -> str:
        names = (
            f"{row.label}{' (still working)' if row.state == 'working' else ''}"
            f"{' (waiting for you)' if row.state == 'blocked' else ''}"
            for row in group.rows
        )
        advice = f"Uncommitted work is saved, and {key_for('agents:restore')} brings it all back."
        dialog = Dialog(
            f"Delete {counted(len(group.rows), 'session')} under {group.title}?",
            (Prose("\n".join(names)), Prose(advice)),
            (NO, Choice("yes", "Yes, delete", "confirm:yes")),
            "no",
        )
        is_agreed = (await self._front_end.ask(dialog)).choice == "yes"
        return await self.delete(*group.rows) if is_agreed else ""

    async def restore(self) -> tuple[Row, str]:
        """Undo the last delete made here, or else the latest made anywhere."""
        async with self._in_order:
            self._deleted = list(filter(None, self._deleted))
            results = [
                await self._service.request(RestoreRow(self._launch, row))
                for row in (self._deleted.pop() if self._deleted else [""])
            ]
        what = results[0].row.label if len(results) == 1 else counted(len(results), "session")
        notes = (message for result in results for message in result.messages)
        return results[0].row, " ".join((f"Restored {what}.", *notes))
