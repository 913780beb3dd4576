import asyncio

from roost.app.daemon.peer import Peer, handles
from roost.app.permissions.sandbox.grounds import grounds_for
from roost.app.permissions.sandbox.scope import obstacle
from roost.app.protocol.topics.sandbox import ConfigureSandbox, SandboxReport


@handles
async def configure_sandbox(peer: Peer, request: ConfigureSandbox) -> SandboxReport:
    session = peer.host.session(request.session)
    world = session.world

    def save() -> None:
        with world.files.editing("local") as content:
            content["sandbox"] = {**content.get("sandbox", {}), **request.switches}

    if request.switches:
        await asyncio.to_thread(save)
    world.reload_settings()
    session.live.changed()
    settings, policy = world.settings.values.sandbox, world.policy
    zones = await asyncio.to_thread(lambda: grounds_for(policy, settings).zones())
    named = [(world.paths.shorten(path), access.value) for path, access in sorted(zones.items())]
    return SandboxReport(settings, await asyncio.to_thread(obstacle), named)
