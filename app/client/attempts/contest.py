"""The attempts at one task: what each did and cost, and landing the best."""

import asyncio
from collections.abc import Collection

from roost.app.client.agents.words import STATES, Phrase, age, landing_notes
from roost.app.client.asking import agrees
from roost.app.client.changes.review import Review
from roost.app.client.changes.words import check_words, totals
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.units import dollars_label
from roost.app.protocol.dialogs import Prose
from roost.app.protocol.topics.fleet import DeleteRow, Row
from roost.app.protocol.topics.review import Sheet


def attempts_with(row: Row | None, rows: Collection[Row]) -> list[Row]:
    """Those that `row` is one of, or else the latest."""
    attempts = sorted((each for each in rows if each.contest), key=lambda each: each.created)
    if not attempts:
        raise RoostError("There are no attempts to compare. Start some: /attempts 3 <task>")
    contest = (row and row.contest) or attempts[-1].contest
    return [each for each in attempts if each.contest == contest]


def facts_of(row: Row, sheet: Sheet | None, now: float) -> list[tuple[Phrase, ...]]:
    """The same lines for every attempt, so that they can be read across."""
    state = ("Landed", "merged") if row.landing == "landed" else STATES[row.state]
    return [
        (state, (f" · {row.model.removeprefix('claude-')}", "muted")),
        ((dollars_label(row.cost), "text"), (f" · {age(row, now)}", "muted")),
        totals(sheet.files) if sheet else (("…", "muted"),),
        check_words(row, sheet),
        tuple(landing_notes(row)[:1]) or ((" ".join(row.summary.split()), "muted"),),
    ]


class Contest:
    def __init__(
        self, rows: list[Row], launch: Launch, service: Service, front_end: FrontEnd
    ) -> None:
        self.task = " ".join(rows[0].prompt.split())
        self.reviews = [Review(row, launch, service, front_end) for row in rows]
        self.front_end = front_end
        self.service = service
        self._launch = launch

    def take(self, rows: Collection[Row]) -> list[Review]:
        """Catch up with the roster. Gives the attempts whose files may have changed."""
        known, stale = {row.id: row for row in rows}, []
        self.reviews = [review for review in self.reviews if review.row.id in known]
        for review in self.reviews:
            before, review.row = review.row, known[review.row.id]
            if before.ended != review.row.ended or not review.sheet:
                stale.append(review)
        return stale

    async def check_all(self) -> str:
        """One after another, since checks often want the same port or all the cores."""
        finished = [review for review in self.reviews if not review.row.is_active]
        for review in finished:
            await review.check()
        await asyncio.gather(*(review.load() for review in finished))
        passed = sum(not (review.row.check and review.row.check.failure) for review in finished)
        skipped = len(self.reviews) - len(finished)
        score = f"{passed} of {len(finished)} passed."
        return f"{score} {skipped} still working." if skipped else score

    async def land(self, review: Review) -> str:
        outcome = await review.land()
        others = [each.row for each in self.reviews if each is not review]
        if not (outcome and others and review.row.landing == "landed"):
            return outcome
        title = f"Delete the other {'attempt' if len(others) == 1 else 'attempts'}?"
        advice = Prose("`roost restore` brings one back, with its files.")
        if await agrees(self.front_end, title, Prose(outcome), advice):
            for row in others:
                deletion = await self.service.request(DeleteRow(row.id, self._launch))
                if not deletion.is_deleted:
                    outcome += f" Kept {row.label}: {deletion.message}"
        return outcome
