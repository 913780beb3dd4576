from roost.app.client.commands.registry import command
from roost.app.client.picker import Item, Picker, Tab
from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Code, Table
from roost.app.protocol.topics.extensions import HookEntry, ListHooks


@command("/hooks")
async def hooks(session: SessionClient) -> None:
    """List the hooks in force, and where each comes from"""
    entries = await session.request(ListHooks(session.id))
    items = [_item(index, hook) for index, hook in enumerate(entries)]
    items.sort(key=lambda item: item.label)
    empty = 'There are no hooks. They go under "hooks" in a settings file.'
    await session.front_end.pick(Picker("Hooks", lambda: [Tab(items, empty=empty)]))


def _item(index: int, hook: HookEntry) -> Item:
    trigger = f"{hook.event}({hook.matcher})" if hook.matcher else hook.event
    return Item(
        str(index),
        f"{trigger}  {' '.join(hook.label[:200].split())}",
        hook.kind if hook.is_enabled else f"off · {hook.kind}",
        preview=(Table("", (("From", hook.origin),)), Code(hook.details, "json")),
        keywords=hook.origin,
    )
