"""Running a command as a row, and being its terminal."""

from roost.app.config.background import require_background
from roost.app.config.settings import SettingsFiles
from roost.app.daemon.peer import Peer, handles
from roost.app.fleet.names import checked_name
from roost.app.protocol.topics import fleet as f
from roost.app.protocol.topics.shell_jobs import FollowJob, JobOutput, TypeIntoJob
from roost.app.protocol.wire import raw


@handles
async def run_command(peer: Peer, request: f.Exec) -> f.Row:
    fleet, launch = peer.host.fleet, request.launch
    require_background(SettingsFiles(launch).current())
    row = fleet.jobs.create(launch, request.command, request.name and checked_name(request.name))
    fleet.launches[row.session] = launch
    await fleet.roster.saved()
    return row


@handles
async def follow_job(peer: Peer, request: FollowJob) -> None:
    jobs, row = peer.host.fleet.jobs, peer.host.fleet.roster.require(request.row)

    def follower(output: JobOutput) -> None:
        peer.push(row.session, raw(output))

    follower(jobs.so_far(row))
    peer.subscribe(row.session, jobs.followers[row.id], follower)


@handles
async def type_into_job(peer: Peer, request: TypeIntoJob) -> None:
    fleet = peer.host.fleet
    fleet.jobs.job(fleet.roster.require(request.row)).type(request.data, request.size)
