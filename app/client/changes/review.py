"""One row's changes under review, and all that can be done to them."""

import asyncio

from roost.app.client.agents.landing import land_or_undo
from roost.app.client.agents.words import Phrase
from roost.app.client.asking import tell
from roost.app.client.changes.words import message_of, place_of, totals
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import Choice, Code, Dialog, Field, Prose
from roost.app.protocol.text import counted, plain_output
from roost.app.protocol.topics import review as q
from roost.app.protocol.topics.fleet import FindRow, Reply, Row
from roost.keymaps.actions import key_for


class Review:
    def __init__(self, row: Row, launch: Launch, service: Service, front_end: FrontEnd) -> None:
        self.row = row
        self.sheet: q.Sheet | None = None
        self.totals: tuple[Phrase, ...] = ()
        self.only_new = False
        self.front_end = front_end
        self._launch = launch
        self._service = service
        self._since = row.seen
        self._seen = row.seen
        self._reverting = asyncio.Lock()

    @property
    def scope(self) -> str:
        is_narrowed = self.only_new and self.sheet and self.sheet.fresh is not None
        return "Since your last look" if is_narrowed else "All changes"

    @property
    def why_empty(self) -> str:
        if self.row.landing == "landed":
            return "Its changes have all landed."
        is_narrowed = self.only_new and self._since
        return "Nothing is new since your last look." if is_narrowed else "No changes yet."

    async def load(self) -> q.Sheet:
        request = q.ReadSheet(self.row.id, self._launch, self._since, self.only_new)
        self.sheet = await self._service.request(request)
        self.totals = totals(self.sheet.files)
        return self.sheet

    async def mark_seen(self) -> None:
        """Said at once, in case the terminal closes. It counts here only after `look_away`."""
        if self.sheet and self.sheet.look != self._seen:
            self._seen = self.sheet.look
            await self._service.request(q.MarkSeen(self.row.id, self._seen))

    def look_away(self) -> None:
        self._since = self._seen

    def comment_at(self, path: str, number: int, line: str) -> q.Comment | None:
        place = path, number, line
        return next((c for c in self.row.comments if (c.path, c.number, c.line) == place), None)

    async def comment(self, path: str, number: int, line: str) -> str:
        old = self.comment_at(path, number, line)
        field = Field("text", "Comment", old.text if old else "")
        answer = await self.front_end.ask(
            Dialog(
                f"Comment on {place_of(q.Comment(path, number, line, ''))}",
                (Code(line, "diff"),) if line else (),
                (Choice("keep", "Keep it until I send them all", fields=(field,)),),
                "cancel",
                "Clear it to remove it." if old else "",
            )
        )
        if answer.choice == "keep":
            text = answer.values["text"].strip()
            new = (q.Comment(path, number, line, text),) if text else ()
            await self._keep(q.KeepComments(self.row.id, new, (old,) if old else ()))
        return ""

    async def send_comments(self) -> str:
        if not (comments := self.row.comments):
            raise RoostError("There are no comments to send.")
        fate = await self._service.request(Reply(self.row.id, message_of(comments), self._launch))
        await self._keep(q.KeepComments(self.row.id, remove=comments))
        if fate == "saved":
            return "They could not be delivered, so they are saved for when the session starts."
        return f"Sent {counted(len(comments), 'comment')}."

    async def revert(self, sheet: q.Sheet, file: int, hunk: int) -> str:
        """`sheet` is the one that the user was looking at."""
        path = sheet.files[file].path
        span = sheet.start, sheet.look.tree
        async with self._reverting:
            await self._service.request(
                q.RevertHunk(self.row.id, self._launch, *span, path, file, hunk)
            )
        return f"Reverted a change to {path}. {key_for('diff:undoRevert')} puts it back."

    async def undo_revert(self) -> str:
        async with self._reverting:
            path = await self._service.request(q.UndoRevert(self.row.id, self._launch))
        return f"Put back the change to {path}."

    async def check(self) -> str:
        check = await self._service.request(q.RunCheck(self.row.id, self._launch))
        await self.read_row()
        if check.failure:
            return f"`{check.command}` failed. {key_for('diff:checkOutput')} shows why."
        return f"`{check.command}` passed."

    async def show_check(self) -> str:
        if not (check := self.row.check):
            raise RoostError("It has not been checked.")
        outcome = Code(plain_output(check.failure)) if check.failure else Prose("It passed.")
        await tell(self.front_end, check.command, outcome, starts_at_end=True)
        return ""

    async def land(self) -> str:
        outcome = await land_or_undo(self.row, self._launch, self._service, self.front_end)
        await self.read_row()
        return outcome

    async def read_row(self) -> None:
        self.row = await self._service.request(FindRow(self.row.id))

    async def _keep(self, request: q.KeepComments) -> None:
        await self._service.request(request)
        await self.read_row()
