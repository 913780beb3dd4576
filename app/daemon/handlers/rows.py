"""Starting, waking and stopping the sessions behind rows."""

import asyncio
from typing import Literal

from msgspec.structs import replace

from roost.app.config.background import require_background
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.secrets import Secrets, check_unmasked
from roost.app.config.settings import SettingsFiles
from roost.app.daemon.host import Host
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.driver import Driver
from roost.app.fleet.archive import NoTranscript
from roost.app.fleet.forks import copy_for_fork, fork_launch
from roost.app.fleet.waking import locate_log, save_reply
from roost.app.protocol.events import Stopped
from roost.app.protocol.requests import Target
from roost.app.protocol.topics import fleet as f

_RESTARTED = (
    "The user restarted this session, which cut your turn short and ended its commands. "
    "They have sent no new message. Carry on with the task."
)


@handles
async def dispatch(peer: Peer, request: f.Dispatch) -> f.Row:
    launch = request.launch
    require_background(SettingsFiles(launch).current())
    flags = replace(launch.flags, isolates_lazily=True, name=request.name or launch.flags.name)
    return await start_row(peer.host, replace(launch, flags=flags), request.target, request.prompt)


@handles
async def fork(peer: Peer, request: f.Fork) -> f.Forked:
    source = peer.host.session(request.session)
    require_background(source.world.settings)
    log, place = await copy_for_fork(source, request.prompt)
    target = Target(resume=str(log), reconnect=True)
    return f.Forked(await start_row(peer.host, fork_launch(source), target, request.prompt), place)


@handles
async def revive(peer: Peer, request: f.Revive) -> f.Row:
    require_background(SettingsFiles(request.launch).current())
    return await start_row(peer.host, request.launch, Target(resume=request.resume), "")


async def start_row(host: Host, launch: Launch, target: Target, prompt: str) -> f.Row:
    """A start that fails leaves no row."""
    driver = await host.open(launch, target)
    session = driver.session
    try:
        # Work that began without its row would be in no list after a crash.
        await host.fleet.roster.insist_on_saving(session.id)
        if prompt.strip():
            await driver.submit(prompt)
    except RoostError:
        if not host.fleet.roster.require(session.id).is_background:
            await host.shed(session.id, with_row=True)
        raise
    host.fleet.send_to_background(session)
    session.live.flush()
    await host.fleet.roster.saved()
    return host.fleet.roster.require(session.id)


@handles
async def detach(peer: Peer, request: f.Detach) -> None:
    host, row = peer.host, peer.host.fleet.roster.require(request.row)
    if driver := host.drivers.get(row.session):
        require_background(driver.session.world.settings)
        host.fleet.send_to_background(driver.session)
    peer.previews.add(row.session)
    peer.held.discard(row.session)
    await host.release(row.session, peer, end=False)


@handles
async def reply(peer: Peer, request: f.Reply) -> Literal["sent", "saved"]:
    roster = peer.host.fleet.roster
    if (row := roster.require(request.row)).command:
        peer.host.fleet.jobs.job(row).type(request.text.encode() + b"\r", None)
        return "sent"
    if not request.text.strip():
        raise RoostError("The reply is empty.")
    try:
        driver = await _wake(peer.host, row, request.launch)
    except RoostError as error:
        # A command that ran at some unknown later time would be a surprise.
        if request.text.startswith("!"):
            raise
        text = Secrets.of_launch(request.launch).mask(request.text)
        await save_reply(roster, row.id, text, why=str(error))
        return "saved"
    if request.text.startswith("!"):
        await driver.run_shell(request.text[1:].strip())
    else:
        await driver.submit(request.text)
    driver.session.live.flush()
    await roster.saved()
    return "sent"


@handles
async def stop_row(peer: Peer, request: f.StopRow) -> None:
    row = peer.host.fleet.roster.require(request.row)
    async with peer.host.stopped(
        row, "This session was stopped. Sending a prompt starts it again."
    ):
        await peer.host.fleet.roster.saved()


@handles
async def respawn(peer: Peer, request: f.Respawn) -> None:
    host, fleet = peer.host, peer.host.fleet
    if (row := fleet.roster.require(request.row)).command:
        check_unmasked(row.command)
        async with host.stopped(row, ""):
            launch = fleet.launches.get(row.session) or request.launch
            fleet.jobs.run(fleet.roster.require(row.id), replace(launch, directory=row.directory))
        return
    await host.unload(row.session, Stopped("This session is restarting.", will_return=True))
    try:
        await asyncio.to_thread(locate_log, row, request.launch)
    except NoTranscript:
        fleet.roster.update(row.id, prompt="")  # Which lets it start anew.
    driver = await _wake(host, row, request.launch)
    fleet.mark_started(row.session)
    if row.is_active:
        driver.session.wake(_RESTARTED)
    driver.session.live.flush()


async def _wake(host: Host, row: f.Row, launch: Launch) -> Driver:
    driver = await host.open(launch, Target(resume=row.log, reconnect=True))
    if not host.holders[row.session]:
        host.fleet.send_to_background(driver.session)
    return driver
