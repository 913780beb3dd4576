"""Small dialogs that many commands need."""

from roost.app.client.front_end import FrontEnd
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import NO, YES, Body, Choice, Dialog, Field


async def tell(front_end: FrontEnd, title: str, *body: Body, starts_at_end: bool = False) -> None:
    choices = (Choice("close", "Close"),)
    await front_end.ask(Dialog(title, body, choices, "close", starts_at_end=starts_at_end))


async def agrees(front_end: FrontEnd, title: str, *body: Body, usually: bool = True) -> bool:
    """`usually` is the answer that Enter gives."""
    dialog = Dialog(title, body, (YES, NO), "no", selected=0 if usually else 1)
    return (await front_end.ask(dialog)).choice == "yes"


async def ask_for_text(
    front_end: FrontEnd,
    title: str,
    label: str,
    value: str = "",
    *,
    verb: str = "Save",
    problem: str = "",
) -> str | None:
    """None if the user gave up."""
    choice = Choice("ok", verb, fields=(Field("text", label, value),))
    answer = await front_end.ask(Dialog(title, (), (choice,), "cancel", problem=problem))
    return answer.values["text"].strip() if answer.choice == "ok" else None


async def choose(
    front_end: FrontEnd, title: str, options: tuple[str, ...], given: str, current: str
) -> str | None:
    """The option that was typed after a command, or else one picked from a list."""
    if given and given not in options:
        raise RoostError(f"Choose from {', '.join(options)}.")
    if given:
        return given
    choices = tuple(
        Choice(option, option + (" (current)" if option == current else "")) for option in options
    )
    selected = options.index(current) if current in options else 0
    answer = await front_end.ask(Dialog(title, (), choices, "", selected=selected))
    return answer.choice or None
