"""Commands that ask about the conversation without adding to it."""

from weakref import WeakKeyDictionary

from roost.app.client.commands.conversations import switch_to_copy
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.topics.conversation import AskAside, Recap
from roost.app.protocol.topics.stored import Branch

_MOST_REMEMBERED = 20
_asked = WeakKeyDictionary[SessionClient, list[tuple[str, str]]]()
_CHOICES = (
    Choice("close", "Close"),
    Choice("copy", "Copy the answer", "aside:copy"),
    Choice("fork", "Go on from here in a copy of the conversation", "aside:fork"),
    Choice("clear", "Forget the side questions", "aside:clear"),
)


@command("/btw")
async def by_the_way(session: SessionClient, question: str = "") -> None:
    """Ask a side question, which uses no tools and stays out of the conversation"""
    asked = _asked.setdefault(session, [])
    if question:
        session.note("info", f"Asking on the side: {question}")
        answer = await session.request(AskAside(session.id, question, tuple(asked)))
        asked[:] = [*asked, (question, answer)][-_MOST_REMEMBERED:]
    if not asked:
        raise RoostError("Ask something, as in /btw what does this flag do?")
    body = tuple(
        part for q, a in reversed(asked) for part in (Prose(f"> {q}"), Prose(a, is_markdown=True))
    )
    match (await session.front_end.ask(Dialog("By the way", body, _CHOICES, "close"))).choice:
        case "copy":
            session.note("info", await session.front_end.copy(asked[-1][1]))
        case "fork":
            await switch_to_copy(session, Branch(session.id, aside=asked[-1]))
        case "clear":
            asked.clear()


@command("/recap")
async def recap(session: SessionClient) -> None:
    """Say in a few lines where this conversation stands"""
    session.note("info", f"Recap: {await session.request(Recap(session.id))}")
