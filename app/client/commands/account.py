"""Commands for the credential that Roost keeps."""

from roost.app.client.commands.registry import command
from roost.app.client.login import log_in
from roost.app.client.session import SessionClient
from roost.app.config.credentials import NoCredentials, find_endpoint, forget_login
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.requests import Configure


@command("/login")
async def login(session: SessionClient) -> None:
    """Save an API key or a local server"""
    session.require_local("/login")
    launch, files = session.launch, SettingsFiles(session.launch)
    try:
        was_local = find_endpoint(files.current(), launch.paths).local
    except NoCredentials:
        was_local = None
    if not await log_in(launch, session.front_end, "Choose how to reach a model"):
        return
    after = find_endpoint(files.current(), launch.paths)
    if after.local != was_local:
        await session.request(Configure(session.id, model="default"))
    session.note("info", f"Saved. This session uses {after.source}.")


@command("/logout")
async def logout(session: SessionClient) -> None:
    """Forget the saved API key or local server"""
    session.require_local("/logout")
    launch = session.launch
    done = forget_login(launch.paths)
    try:
        now = f"uses {find_endpoint(SettingsFiles(launch).current(), launch.paths).source}"
    except NoCredentials:
        now = "needs /login before its next turn"
    session.note("info", f"{done} This session {now}.")
