import asyncio

from roost.app.client.asking import tell
from roost.app.client.commands.registry import command
from roost.app.client.front_end import FrontEnd
from roost.app.client.session import SessionClient
from roost.app.client.spending import GROUPINGS, Total, grouped, key_words, read_totals
from roost.app.config.paths import Paths
from roost.app.protocol.dialogs import Prose, Table

_DAYS = 7


@command("/spending")
async def spending(session: SessionClient) -> None:
    """Show what this machine's sessions have cost this week, by day, project and model"""
    await show_spending(session.front_end, session.launch.paths)


async def show_spending(front_end: FrontEnd, paths: Paths) -> str:
    totals = await asyncio.to_thread(read_totals, paths, _DAYS)
    overall = f"{sum(totals.values(), Total()).dollars} in the last {_DAYS} days, at list prices."
    tables = (
        Table(
            f"By {by}",
            tuple((key_words(key, [by], paths)[0], t.words) for key, t in grouped(totals, [by])),
        )
        for by in GROUPINGS
        if totals
    )
    await tell(front_end, "Spending", Prose(overall), *tables)
    return ""
