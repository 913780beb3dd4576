"""The one-time warning before bypass mode."""

from roost.app.client.front_end import FrontEnd
from roost.app.config.files import editing_object
from roost.app.config.launch import Launch
from roost.app.config.modes import BYPASS_CONSENT
from roost.app.protocol.dialogs import Choice, Dialog, Prose

_WARNING = (
    "In bypass mode the agent runs commands and changes any file that you can, without asking. "
    "Text that it reads can mislead it into doing harm. Use this only in a container or virtual "
    "machine that you could throw away. Deny and ask rules still apply."
)


async def ask_for_bypass_consent(launch: Launch, front_end: FrontEnd) -> Launch | None:
    choices = (Choice("no", "No, exit", "confirm:no"), Choice("yes", "Yes, and do not ask again"))
    answer = await front_end.ask(Dialog("Allow bypass mode?", (Prose(_WARNING),), choices, "no"))
    if answer.choice != "yes":
        return None
    with editing_object(launch.paths.settings) as settings:
        settings[BYPASS_CONSENT] = True
    return launch
