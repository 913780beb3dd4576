"""Landing a row from the list, and undoing that."""

from roost.app.client.agents.words import landing_notes
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.landing import Land, UndoLanding

_STEPS = (
    "Roost commits its work, rebases it, runs land.check and fast-forwards the local base branch. "
    "Nothing is pushed."
)
_YES_OR_NO = (Choice("yes", "Yes", "confirm:yes"), Choice("no", "No", "confirm:no"))


async def land_or_undo(row: Row, launch: Launch, service: Service, front_end: FrontEnd) -> str:
    if row.landing == "landed":
        undo = Dialog(f"Undo the landing of {row.label}?", (), _YES_OR_NO, "no", selected=1)
        is_agreed = (await front_end.ask(undo)).choice == "yes"
        return await service.request(UndoLanding(launch, row.id)) if is_agreed else ""
    when = " when its turn ends" if row.is_active else ""
    body = (Prose(_STEPS), *(Prose(text) for text, _ in landing_notes(row)))
    if (
        await front_end.ask(Dialog(f"Land {row.label}{when}?", body, _YES_OR_NO, "no"))
    ).choice != "yes":
        return ""
    result = await service.request(Land(row.id, launch))
    headline = result.message.partition("\n")[0]
    return f"{row.label}: {'' if result.has_succeeded else 'Not landed. '}{headline}"
