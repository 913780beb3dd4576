"""What a front end shows first, and what it prints once it has closed."""

import signal
from typing import TYPE_CHECKING

from roost.app.client.connection import Service
from roost.app.client.destinations import TheList
from roost.app.client.front_end import FrontEnd
from roost.app.client.resuming import settle_target
from roost.app.client.session import SessionClient
from roost.app.config.launch import Launch
from roost.app.protocol.requests import Target
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row

if TYPE_CHECKING:
    from roost.app.client.agents.view import AgentView

LEAVING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


Opening = Target | TheList | Row


async def open_target(
    launch: Launch, front_end: FrontEnd, service: Service, target: Target
) -> SessionClient | None:
    """None if the user would rather not."""
    if not (settled := await settle_target(launch, front_end, service, target)):
        return None
    session = SessionClient(settled[0], front_end, service)
    await session.open(settled[1])
    if launch.remote_control is not None:
        from roost.app.client.commands.remote_control import show_remote_control

        await show_remote_control(session, launch.remote_control)
    return session


def words_on_leaving(session: SessionClient | None, view: "AgentView") -> str:
    """`session` is the one that had the keys, if any did."""
    if session and not session.is_background:
        return f"Resume with: roost -r {session.id}" if session.transcript.has_prompt else ""
    if session and (row := view.roster.row_of(session.id)):
        if row.state == "stopped":
            return f"{row.label} has exited. Open it again with: roost attach {row.id}"
        return f"backgrounded · {row.id} · {row.label}\nOpen it with: roost attach {row.id}"
    active = sum(row.is_active for row in view.roster.rows.values())
    return f"{counted(active, 'session')} still going: roost agents" if active else ""
