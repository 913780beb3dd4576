"""Small dialogs that many commands need."""

from roost.app.client.front_end import FrontEnd
from roost.app.protocol.dialogs import NO, YES, Body, Choice, Dialog, Field


async def tell(front_end: FrontEnd, title: str, *body: Body) -> None:
    await front_end.ask(Dialog(title, body, (Choice("close", "Close"),), "close"))


async def agrees(front_end: FrontEnd, title: str, *body: Body, usually: bool = True) -> bool:
    """`usually` is the answer that Enter gives."""
    dialog = Dialog(title, body, (YES, NO), "no", selected=0 if usually else 1)
    return (await front_end.ask(dialog)).choice == "yes"


async def ask_for_text(
    front_end: FrontEnd, title: str, label: str, value: str = "", *, verb: str = "Save"
) -> str | None:
    """None if the user gave up."""
    choice = Choice("ok", verb, fields=(Field("text", label, value),))
    answer = await front_end.ask(Dialog(title, (), (choice,), "cancel"))
    return answer.values["text"].strip() if answer.choice == "ok" else None
