"""Landing a row from the list, and undoing that."""

from roost.app.client.agents.words import landing_notes
from roost.app.client.asking import agrees
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import Prose
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.landing import Land, UndoLanding

_STEPS = (
    "Roost commits its work, rebases it, runs land.check and fast-forwards the local base branch. "
    "Nothing is pushed."
)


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
