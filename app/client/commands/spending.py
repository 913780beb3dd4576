import asyncio

from roost.app.client.asking import tell
from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.client.spending import GROUPINGS, Total, grouped, key_words, read_totals
from roost.app.protocol.dialogs import Prose, Table

_DAYS = 7


@command("/spending")
async def spending(session: SessionClient) -> None:
    """Show what this machine's sessions have cost this week, by day, project and model"""
    paths = session.launch.paths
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
    await tell(session.front_end, "Spending", Prose(overall), *tables)
