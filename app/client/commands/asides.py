"""Commands that ask about the conversation without adding to it."""

from weakref import WeakKeyDictionary

from roost.app.client.commands.conversations import switch_to_copy
from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.dialogs import Prose
from roost.app.protocol.topics.conversation import AskAside, Recap
from roost.app.protocol.topics.stored import Branch

_MOST_REMEMBERED = 20
_asked = WeakKeyDictionary[SessionClient, list[tuple[str, str]]]()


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
    if fork_from := await _browse(session, asked):
        fork = switch_to_copy(session, Branch(session.id, aside=fork_from))
        await session.composer.hold_entries_during(fork)


async def _browse(session: SessionClient, asked: list[tuple[str, str]]) -> tuple[str, str] | None:
    """Gives the exchange to go on from, if the user chose one."""

    async def copy(item: Item) -> None:
        session.note("info", await session.front_end.copy(item.value[1]))
        picker.close()

    def forget() -> None:
        asked.clear()
        picker.close()

    items = [
        Item(str(n), question, preview=(Prose(answer, is_markdown=True),), value=(question, answer))
        for n, (question, answer) in enumerate(reversed(asked))
    ]
    verbs = (
        Verb("select:accept", "", lambda _: picker.close()),
        Verb("aside:copy", "copy", copy),
        Verb("aside:fork", "go on from it in a copy", lambda _: picker.close("chosen")),
        Verb("aside:clear", "forget all", forget, takes_item=False),
    )
    picker: Picker = Picker("By the way", lambda: [Tab(items, verbs=verbs)], context="Aside")
    item = (await session.front_end.pick(picker)).item
    return item.value if item else None


@command("/recap")
async def recap(session: SessionClient) -> None:
    """Say in a few lines where this conversation stands"""
    session.note("info", f"Recap: {await session.request(Recap(session.id))}")
