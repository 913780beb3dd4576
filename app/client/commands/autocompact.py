from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable.context import when_summarised
from roost.app.client.saving import save_setting
from roost.app.client.session import SessionClient
from roost.app.config.tokens import parse_window
from roost.app.protocol.dialogs import Choice, Dialog, Field, Prose
from roost.app.protocol.topics.conversation import MeasureContext


@command("/autocompact")
async def autocompact(session: SessionClient, size: str = "") -> None:
    """Set how large a conversation gets before it is summarised"""
    if not size:
        now = Prose(await _when(session))
        field = Field("size", "Tokens")
        choices = (
            Choice("auto", "At the model's limit"),
            Choice("size", "At a size from 100k to 1M", fields=(field,)),
        )
        answer = await session.front_end.ask(Dialog("Summarise when?", (now,), choices, ""))
        if not (size := answer.values["size"] if answer.choice == "size" else answer.choice):
            return
    save_setting(session.launch, "autoCompactWindow", parse_window(size) or None)
    session.note("info", f"Saved. {await _when(session)}")


async def _when(session: SessionClient) -> str:
    return when_summarised(await session.request(MeasureContext(session.id)))
