from typing import Any, get_args

from roost.app.client.commands.registry import choose, command
from roost.app.client.login import log_in, log_out
from roost.app.client.session import SessionClient
from roost.app.config.credentials import find_endpoint
from roost.app.config.launch import MODEL_LINES, Effort
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.requests import Configure


@command("/model")
async def model(session: SessionClient, name: str = "") -> None:
    """Switch this session's model, by alias or id"""
    line = session.status.model.removeprefix("claude-").partition("-")[0]
    if chosen := name or await choose(session, "Model", MODEL_LINES, "", line):
        await session.request(Configure(session.id, model=chosen))


@command("/effort")
async def effort(session: SessionClient, level: str = "") -> None:
    """Set how hard the model thinks in this session"""
    chosen: Any = await choose(
        session, "Effort", get_args(Effort), level, session.status.effort or ""
    )
    if chosen:
        await session.request(Configure(session.id, effort=chosen))


@command("/login")
async def login(session: SessionClient) -> None:
    """Save an API key or a local server"""
    launch = session.launch
    files = SettingsFiles(launch)
    before = find_endpoint(files.current(), launch.paths)
    if not await log_in(launch, session.front_end, "Choose how to reach a model"):
        return
    after = find_endpoint(files.current(), launch.paths)
    if after.local != before.local:
        await session.request(Configure(session.id, model="default"))
    session.note("info", f"Saved. This session uses {after.source}.")


@command("/logout")
async def logout(session: SessionClient) -> None:
    """Forget the saved API key or local server"""
    session.note("info", log_out(session.launch))
