from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.client.labels import duration_label
from roost.app.config.units import dollars_label
from roost.app.protocol.dialogs import Table
from roost.app.protocol.requests import Totals
from roost.app.protocol.text import counted
from roost.app.protocol.topics.conversation import MeasureActivity


@command("/usage", "/cost", "/stats")
async def usage(session: AnySession) -> None:
    """Show this session's tokens and what they cost"""
    totals = await session.request(Totals(session.id))
    activity = await session.request(MeasureActivity(session.id))
    overall = (
        ("Cost", f"{dollars_label(session.status.cost)} at list prices"),
        ("Prompts", f"{activity.prompts:,}"),
        ("Model time", duration_label(activity.api_seconds)),
        (
            "Edits",
            f"{counted(activity.lines_added, 'line')} added, {activity.lines_removed:,} removed",
        ),
    )
    by_model = (
        Table(
            f"{name}: {dollars_label(total.cost)}",
            (
                ("Input", f"{total.usage.input:,}"),
                ("Output", f"{total.usage.output:,}"),
                ("Cache", f"{total.usage.cache_read:,} read, {total.usage.cache_write:,} written"),
            ),
        )
        for name, total in totals.items()
    )
    await session.tell("Usage", Table("This session", overall), *by_model)
