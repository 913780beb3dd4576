"""Attempts as a list, for a front end that cannot put them side by side."""

import asyncio
import time
from collections.abc import Awaitable

from roost.app.client.attempts.contest import Contest, facts_of
from roost.app.client.changes.pickers import ReviewLists
from roost.app.client.changes.review import Review
from roost.app.client.changes.words import plain
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.protocol.topics.fleet import ListRows


async def list_attempts(contest: Contest) -> None:
    news = ""

    async def do(work: Awaitable[str | None]) -> None:
        nonlocal news
        news = await work or ""
        contest.take(await contest.service.request(ListRows()))
        await load()

    async def load() -> None:
        await asyncio.gather(*(review.load() for review in contest.reviews))

    def tabs() -> list[Tab]:
        verbs = [
            Verb("select:accept", "review", lambda item: do(ReviewLists(item.value).open())),
            Verb("attempts:check", "check all", lambda: do(contest.check_all()), takes_item=False),
            Verb("attempts:land", "land", lambda item: do(contest.land(item.value))),
        ]
        return [Tab([*map(_item, contest.reviews)], "", verbs, news or contest.task)]

    await load()
    await contest.front_end.pick(Picker("Attempts", tabs, context="Attempts"))


def _item(review: Review) -> Item:
    facts = map(plain, facts_of(review.row, review.sheet, time.time()))
    return Item(review.row.id, review.row.label, ". ".join(filter(None, facts)), value=review)
