import asyncio
from contextlib import suppress

from roost.app.client.commands.registry import when_bare
from roost.app.client.commands.scriptable.mcp import manage
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.waiting import alongside
from roost.app.protocol.dialogs import Body, Choice, Dialog, Prose, Table
from roost.app.protocol.text import counted
from roost.app.protocol.topics import mcp as m

_SECONDS_BETWEEN_LOOKS = 0.3
_EMPTY = "There are no MCP servers. Add one with `roost mcp add`."
_LABELS: dict[m.ServerAction, str] = {
    "login": "Sign in",
    "reconnect": "Reconnect",
    "enable": "Enable",
    "disable": "Disable in this project",
    "logout": "Sign out",
}


@when_bare("/mcp")
async def pick_server(session: SessionClient) -> None:
    if chosen := await _browse(session):
        await manage(session, *chosen)


async def _browse(session: SessionClient) -> tuple[m.ServerAction, str] | None:
    """The list closes before an action, which may have a question of its own."""
    listing = await session.request(m.ListServers(session.id))
    chosen = None

    async def act(item: Item) -> None:
        nonlocal chosen
        if action := await _choose_action(session, item.value):
            chosen = action, item.id
            picker.close()

    def tabs() -> list[Tab]:
        verbs = [Verb("select:accept", "manage", act)]
        servers = Tab([*map(_item, listing.servers)], "Servers", verbs, empty=_EMPTY)
        problems = [Item(text, text, preview=(Prose(text),)) for text in listing.problems]
        return [servers, Tab(problems, "Problems")] if problems else [servers._replace(title="")]

    async def follow() -> None:
        nonlocal listing
        with suppress(RoostError):
            while any(server.status == "pending" for server in listing.servers):
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                fresh = await session.request(m.ListServers(session.id))
                listing = m.Listing(fresh.servers, listing.problems)
                picker.refresh()

    picker = Picker("MCP servers", tabs)
    with alongside(follow()):
        await session.front_end.pick(picker)
    return chosen


def _item(server: m.ServerEntry) -> Item:
    facts = [(server.transport, server.target), ("from", f"{server.origin} ({server.scope})")]
    if server.status == "connected":
        facts.append(("offers", server.counts))
    preview: list[Body] = [Prose(server.error)] if server.error else []
    preview.append(Table("", tuple(facts)))
    if server.tools:
        preview.append(Table("Tools", tuple(server.tools.items())))
    tools = f" · {counted(len(server.tools), 'tool')}" if server.tools else ""
    detail = m.STATUS_WORDS[server.status] + tools
    return Item(server.name, server.name, detail, preview=tuple(preview), value=server)


async def _choose_action(session: SessionClient, server: m.ServerEntry) -> m.ServerAction | None:
    actions: list[m.ServerAction] = ["reconnect", "disable"]
    if server.status in ("blocked", "untrusted"):
        raise RoostError(server.error)
    if server.status in ("disabled", "unapproved", "rejected"):
        actions = ["enable"]
    elif server.status == "needs-auth":
        actions.insert(0, "login")
    elif server.transport in ("http", "sse"):
        actions += ("login", "logout")
    choices = tuple(Choice(action, _LABELS[action]) for action in actions)
    answer = await session.front_end.ask(Dialog(server.name, (), choices, ""))
    return next((action for action in actions if action == answer.choice), None)
