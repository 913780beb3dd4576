import asyncio
import time
from contextlib import suppress

from roost.app.client.asking import tell
from roost.app.client.commands.registry import command
from roost.app.client.labels import duration_label
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.waiting import alongside
from roost.app.protocol.dialogs import Code, Prose
from roost.app.protocol.topics.tasks import ListTasks, StopTask, TaskInfo

_REFRESH_SECONDS = 1
# Few enough that the latest is in sight on a small terminal, even if they wrap.
_PREVIEW_LINES = 6


@command("/tasks", "/bashes")
async def tasks(session: SessionClient) -> None:
    """See and stop background commands, monitors and subagents"""
    listed = await session.request(ListTasks(session.id))

    async def reload() -> None:
        listed[:] = await session.request(ListTasks(session.id))

    async def stop(item: Item) -> None:
        await session.request(StopTask(session.id, item.id))
        await reload()

    async def show_output(item: Item) -> None:
        await tell(session.front_end, item.label, Code(item.value or "It has printed nothing."))

    async def keep_fresh() -> None:
        with suppress(RoostError):
            while not session.outage:
                await asyncio.sleep(_REFRESH_SECONDS)
                await reload()
                picker.refresh()

    def tabs() -> list[Tab]:
        empty = "Nothing has run in the background."
        verbs = [
            Verb("select:accept", "more output", show_output),
            Verb("tasks:stop", "stop", stop),
        ]
        return [Tab([*map(_item, listed)], verbs=verbs, empty=empty)]

    picker = Picker("Background tasks", tabs, context="Tasks")
    with alongside(keep_fresh()):
        await session.front_end.pick(picker)


def _item(task: TaskInfo) -> Item:
    state = task.outcome or f"running for {duration_label(time.time() - task.started)}"
    tail = "\n".join(task.output.rstrip().splitlines()[-_PREVIEW_LINES:])
    preview = Code(tail) if tail else Prose("It has printed nothing.")
    return Item(
        task.id, task.description, state, task.kind, preview=(preview,), value=task.output.rstrip()
    )
