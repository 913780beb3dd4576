from pathlib import Path
from urllib.parse import urlsplit

import roost
from roost.app.client.commands.registry import command
from roost.app.client.labels import tokens_label
from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Table
from roost.app.protocol.topics.conversation import DescribeSetUp, Tune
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
    await session.tell("Status", Table("Session", about), Table("Model", model))
