import time

from roost.app.client.commands.registry import command
from roost.app.client.labels import countdown_label
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Prose, Table
from roost.app.protocol.topics.schedules import CancelSchedules, ListSchedules, Schedule


@command("/schedules")
async def schedules(session: SessionClient) -> None:
    """See and cancel loops and scheduled prompts"""
    listed = await session.request(ListSchedules(session.id))

    async def cancel(item: Item) -> None:
        await session.request(CancelSchedules(session.id, item.id))
        listed[:] = await session.request(ListSchedules(session.id))

    def tabs() -> list[Tab]:
        empty = "Nothing is scheduled. Try /loop 10m check the build"
        return [
            Tab([*map(_item, listed)], verbs=[Verb("tasks:stop", "cancel", cancel)], empty=empty)
        ]

    await session.front_end.pick(Picker("Schedules", tabs, context="Tasks"))


def _item(schedule: Schedule) -> Item:
    kind = "loop" if schedule.is_loop else "recurring" if schedule.is_recurring else "once"
    facts = (
        ("Id", schedule.id),
        ("Timing", schedule.cron or "chosen by the agent"),
        ("Runs so far", str(schedule.runs)),
    )
    return Item(
        schedule.id,
        schedule.subject,
        countdown_label(schedule.due, time.time()),
        kind,
        preview=(Prose(schedule.prompt or schedule.subject), Table("", facts)),
    )
