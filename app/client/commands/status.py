"""Commands that report on the session."""

from pathlib import Path
from urllib.parse import urlsplit

import roost
from roost.app.client.asking import tell
from roost.app.client.commands.registry import command
from roost.app.client.labels import dollars_label, duration_label, tokens_label
from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Table
from roost.app.protocol.requests import Totals
from roost.app.protocol.text import counted
from roost.app.protocol.topics.conversation import DescribeSetUp, MeasureActivity, Tune
from roost.app.protocol.topics.fleet import FindRow


@command("/status")
async def status(session: SessionClient) -> None:
    """Show the version, the model and the connection"""
    now, shorten = session.status, session.launch.paths.shorten
    set_up = await session.request(DescribeSetUp(session.id))
    tuning = await session.request(Tune(session.id))
    server = urlsplit(set_up.server)
    row = await session.request(FindRow(session.id))
    about = (
        ("Version", roost.__version__),
        ("Id", session.id),
        ("Session kind", "background job · attached" if row.is_background else "interactive"),
        ("Directory", shorten(Path(now.directory))),
        ("Log", shorten(Path(now.log))),
        ("Settings", ", ".join(set_up.settings) or "the defaults"),
    )
    model = (
        ("Id", now.model),
        ("Effort", now.effort or "the model's own"),
        ("Thinking", "on" if tuning.thinking else "off"),
        ("Fast mode", "on" if tuning.fast else "off"),
        (
            "Context",
            f"{tokens_label(now.context_tokens)} of {tokens_label(now.context_window)} tokens",
        ),
        # The rest of a URL can hold a secret.
        ("Server", f"{server.scheme}://{server.netloc.rpartition('@')[2]}"),
        ("Credential", set_up.credential),
    )
    await tell(session.front_end, "Status", Table("Session", about), Table("Model", model))


@command("/usage", "/cost", "/stats")
async def usage(session: SessionClient) -> None:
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
    await tell(session.front_end, "Usage", Table("This session", overall), *by_model)
