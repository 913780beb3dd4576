"""Landing a row or a group from the list, and undoing that."""

import asyncio

from roost.app.client.agents.groups import Entry, Group
from roost.app.client.agents.words import has_work_to_land, landing_notes
from roost.app.client.asking import agrees
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import Prose, Table
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.landing import Land, UndoLanding

_STEPS = (
    "Roost commits its work, rebases it, runs land.check and fast-forwards the local base branch. "
    "Nothing is pushed."
)


async def land_entry(
    entry: Entry | None, launch: Launch, service: Service, front_end: FrontEnd
) -> str:
    if isinstance(entry, Row):
        return await land_or_undo(entry, launch, service, front_end)
    # Of several attempts at one task, the user must choose.
    rows = entry.rows if isinstance(entry, Group) else ()
    if not (ready := [row for row in rows if has_work_to_land(row) and not row.contest]):
        raise RoostError("Nothing here has work to land.")
    table = Table("", tuple((row.label, _what_it_lands(row)) for row in ready))
    title = f"Land {counted(len(ready), 'session')}, one after another?"
    if not await agrees(front_end, title, table, Prose(f"For each, {_STEPS}")):
        return ""
    # The worker takes them in turn, so they go on if the terminal closes.
    outcomes = await asyncio.gather(*(_refusal(row, launch, service) for row in ready))
    refused = [*filter(None, outcomes)]
    landed = f"Landed {counted(len(ready) - len(refused), 'session')}."
    return f"{landed} Not landed: {', '.join(refused)}." if refused else landed


async def _refusal(row: Row, launch: Launch, service: Service) -> str:
    try:
        return "" if (await service.request(Land(row.id, launch))).has_succeeded else row.label
    except RoostError as error:
        return f"{row.label} ({error})"


def _what_it_lands(row: Row) -> str:
    facts = (counted(row.files_to_land, "file"), row.host and f"on {row.host}")
    return " · ".join(filter(None, (*facts, *(text for text, _ in landing_notes(row)))))


async def land_or_undo(row: Row, launch: Launch, service: Service, front_end: FrontEnd) -> str:
    if row.landing == "landed":
        is_agreed = await agrees(front_end, f"Undo the landing of {row.label}?", usually=False)
        return await service.request(UndoLanding(launch, row.id)) if is_agreed else ""
    when = " when its turn ends" if row.is_active else ""
    body = (Prose(_STEPS), *(Prose(text) for text, _ in landing_notes(row)))
    if not await agrees(front_end, f"Land {row.label}{when}?", *body):
        return ""
    result = await service.request(Land(row.id, launch))
    headline = result.message.partition("\n")[0]
    return f"{row.label}: {'' if result.has_succeeded else 'Not landed. '}{headline}"
