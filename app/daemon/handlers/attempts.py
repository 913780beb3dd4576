"""Starting several attempts at one task."""

import secrets
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.background import require_background
from roost.app.config.errors import RoostError
from roost.app.config.project import checkout_of
from roost.app.config.settings import SettingsFiles
from roost.app.daemon.handlers.rows import start_row
from roost.app.daemon.peer import Peer, handles
from roost.app.protocol.requests import Target
from roost.app.protocol.topics.attempts import StartAttempts
from roost.app.protocol.topics.fleet import Row

_LONGEST_NAME = 24


@handles
async def start_attempts(peer: Peer, request: StartAttempts) -> list[Row]:
    """None of them starts on the task until all have a worktree."""
    host, launch, roster = peer.host, request.launch, peer.host.fleet.roster
    require_background(SettingsFiles(launch).current())
    if not request.prompt.strip():
        raise RoostError("Attempts need a task.")
    if not checkout_of(Path(launch.directory)):
        raise RoostError(f"Attempts need worktrees, and {launch.directory} is not in a repository.")
    name, contest = launch.flags.name or _name_for(request.prompt), secrets.token_hex(4)
    rows: list[Row] = []
    try:
        for number, model in enumerate(request.models, 1):
            flags = replace(
                launch.flags,
                model=model or launch.flags.model,
                name=f"{name}-{number}",
                worktree="",
                isolates_lazily=True,
            )
            rows.append(await start_row(host, replace(launch, flags=flags), Target(), ""))
            roster.update(rows[-1].id, contest=contest)
    except (RoostError, OSError):
        for row in rows:
            await host.shed(row.session, with_row=True)
        raise
    for row in rows:
        await (driver := host.driver(row.session)).submit(request.prompt)
        driver.session.live.flush()
    await roster.saved()
    return [roster.require(row.id) for row in rows]


def _name_for(prompt: str) -> str:
    return "-".join(prompt.lower().split()[:3])[:_LONGEST_NAME]
