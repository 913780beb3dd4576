"""A review as two lists, of files and of hunks, for a front end that has no pane for it."""

from collections.abc import Awaitable, Callable

from roost.app.client.agents.words import landing_notes
from roost.app.client.asking import ask_for_text
from roost.app.client.changes import words
from roost.app.client.changes.outline import number_of
from roost.app.client.changes.review import Review
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Diff, Hunk, Prose
from roost.app.protocol.text import counted
from roost.app.protocol.topics.landing import FileDiff
from roost.app.protocol.topics.review import Sheet


class ReviewLists:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._news = ""

    async def open(self) -> None:
        await self._load()
        await self._review.front_end.pick(
            Picker(f"Changes of {self._review.row.label}", self._files, context="DiffDialog")
        )

    @property
    def _sheet(self) -> Sheet:
        assert self._review.sheet
        return self._review.sheet

    async def _load(self) -> None:
        await self._review.load()
        await self._review.mark_seen()

    def _verb(self, action: str, label: str, work: Callable[[], Awaitable[str]]) -> Verb:
        return Verb(action, label, lambda: self._do(work()), takes_item=False)

    async def _do(self, work: Awaitable[str]) -> None:
        self._news = await work
        await self._load()

    def _files(self) -> list[Tab]:
        review, sheet = self._review, self._sheet
        row, fresh = review.row, set(sheet.fresh or ())
        items = [
            Item(
                file.path,
                file.name,
                " ".join(filter(None, (file.kind, words.plain(words.tally([file])), file.note))),
                "new" if file.path in fresh else "",
            )
            for file in sheet.files
        ]
        scope = "show all" if review.only_new else "show only what is new"
        send = f"send {counted(len(row.comments), 'comment')}"
        output = self._verb("diff:checkOutput", "check output", review.show_check)
        verbs = [
            Verb("select:accept", "read", self._read),
            self._verb("diff:nextSource", scope, self._switch),
            *([self._verb("diff:send", send, review.send_comments)] if row.comments else []),
            self._verb("diff:undoRevert", "undo a revert", review.undo_revert),
            self._verb("diff:check", "check", review.check),
            *([output] if row.check else []),
            self._verb("diff:land", "unland" if row.landing == "landed" else "land", review.land),
        ]
        facts = (
            self._news.removesuffix("."),
            f"{review.scope}: {words.plain(review.totals)}",
            words.plain(words.check_words(row, sheet)),
            *(text for text, _ in landing_notes(row)),
            words.left_out_words(sheet),
        )
        return [Tab(items, "", verbs, ". ".join(filter(None, facts)), review.why_empty)]

    async def _switch(self) -> str:
        self._review.only_new ^= True
        return ""

    async def _read(self, item: Item) -> None:
        self._news = ""
        await self._review.front_end.pick(
            Picker(
                item.label,
                lambda: self._hunks(item.id),
                context="DiffDialog",
                previews_are_evidence=True,
            )
        )

    def _hunks(self, path: str) -> list[Tab]:
        review, sheet = self._review, self._sheet
        items = [
            _hunk_item(file, (number, place))
            for number, file in enumerate(sheet.files)
            if file.path == path
            for place in range(len(file.hunks) or 1)
        ]

        def comment(item: Item) -> Awaitable[None]:
            return self._do(self._comment(sheet.files[item.value[0]], item.value[1]))

        verbs = [
            Verb("diff:comment", "comment", comment),
            Verb("diff:revert", "revert", lambda i: self._do(review.revert(sheet, *i.value))),
            self._verb("diff:undoRevert", "undo a revert", review.undo_revert),
        ]
        return [Tab(items, verbs=verbs, empty="It has no changes left.", intro=self._news)]

    async def _comment(self, file: FileDiff, place: int) -> str:
        if not file.hunks:
            return await self._review.comment(file.path, 0, "")
        hunk = file.hunks[place]
        first = next(n for n, line in enumerate(hunk.lines) if line[0] != " ")
        typed = await ask_for_text(
            self._review.front_end,
            "Comment on which line?",
            "Line number",
            str(number_of(hunk, first)),
            verb="Next",
        )
        if typed is None:
            return ""
        return await self._review.comment(file.path, *_line_numbered(hunk, typed))


def _hunk_item(file: FileDiff, place: tuple[int, int]) -> Item:
    if not file.hunks:
        return Item(
            "whole", "The whole file", preview=(Prose(file.note or file.kind),), value=place
        )
    hunk = file.hunks[place[1]]
    diff = Diff(file.path, (hunk,))
    counts = f"+{diff.count('+')} −{diff.count('-')}"
    return Item(str(place[1]), f"At line {hunk.new_start}", counts, preview=(diff,), value=place)


def _line_numbered(hunk: Hunk, typed: str) -> tuple[int, str]:
    """A line that is there now comes before a removed one with the same number."""
    if not (found := [(n, line) for n, line in hunk.numbered() if str(n) == typed]):
        raise RoostError(f"This hunk has no line {typed}.")
    return min(found, key=lambda numbered: numbered[1][0] == "-")
