"""Starting the sessions that the tour opens on."""

from msgspec.structs import replace

from roost.app.client.connection import Service
from roost.app.config.launch import Launch
from roost.app.protocol.topics.attempts import StartAttempts
from roost.app.protocol.topics.fleet import Dispatch
from roost.app.tour.script import ATTEMPTS, SCENES


async def start_scenes(launch: Launch, service: Service) -> None:
    named = replace(launch, flags=replace(launch.flags, name=ATTEMPTS[0].name))
    models = tuple(attempt.model for attempt in ATTEMPTS)
    await service.request(StartAttempts(named, ATTEMPTS[0].prompt, models))
    for scene in SCENES:
        await service.request(Dispatch(launch, scene.prompt, scene.name))
