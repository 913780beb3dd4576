"""What the desktop shows first, and what it prints once it has closed."""

from pathlib import Path
from typing import NamedTuple

from roost.app.client.agents.view import AgentView
from roost.app.client.session import SessionClient
from roost.app.protocol.requests import Target
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row


class TheList(NamedTuple):
    under: Path | None = None


Opening = Target | TheList | Row


def words_on_leaving(session: SessionClient | None, view: AgentView) -> str:
    """`session` is the one that had the keys, if any did."""
    if session and not session.is_background:
        return f"Resume with: roost -r {session.id}" * session.transcript.has_prompt
    if session and (row := view.roster.row_of(session.id)):
        if row.state == "stopped":
            return f"{row.label} has exited. Open it again with: roost attach {row.id}"
        return f"backgrounded · {row.id} · {row.label}\nOpen it with: roost attach {row.id}"
    active = sum(row.is_active for row in view.roster.rows.values())
    return f"{counted(active, 'session')} still going: roost agents" * bool(active)
