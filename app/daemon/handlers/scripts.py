"""Requests from the program that runs a print-mode session."""

import asyncio
from functools import partial

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.hooks.lifecycle import SessionHooks
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.mcp.offering import McpTools
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.plugins import Plugins
from roost.app.engine.rewind.cutting import cut_after
from roost.app.engine.rewind.trail import Trail
from roost.app.extensions.hooks.config import enabled
from roost.app.protocol.records import Queued
from roost.app.protocol.topics import scripts as s


@handles
async def become_caller(peer: Peer, request: s.BecomeCaller) -> None:
    caller = peer.host.session(request.session).caller
    caller.connect(partial(peer.push, request.session))
    peer.callers[request.session] = caller


@handles
async def answer_as_caller(peer: Peer, request: s.AnswerAsCaller) -> None:
    # Not by way of its driver: a session that is closing has none, and may still ask.
    peer.callers[request.session].answer(request.question, request.response, request.error)


@handles
async def await_start(peer: Peer, request: s.AwaitStart) -> None:
    world = peer.host.session(request.session).world
    await world.feature(SessionHooks).started()
    await world.feature(McpServers).settled()
    world.feature(McpTools).update()


@handles
async def describe_outfit(peer: Peer, request: s.DescribeOutfit) -> s.Outfit:
    world = peer.host.session(request.session).world
    plugins, callbacks = world.feature(Plugins).found, world.feature(Hooks).supplied
    return s.Outfit(
        str(world.root),
        world.model.id,
        world.policy.mode,
        world.offered_tools(),
        {plugin.name: str(plugin.root) for plugin in plugins.active},
        plugins.problems,
        world.settings.values.output_style or "default",
        world.client.endpoint.source,
        enabled(callbacks, world.settings) == callbacks,
    )


@handles
async def send_message(peer: Peer, request: s.SendMessage) -> None:
    driver = peer.host.driver(request.session)
    if not (request.starts_turn or request.text.strip()):
        raise RoostError("The message is empty.")
    content = await asyncio.to_thread(
        list, map(driver.session.history.blobs.store, request.envelope.content)
    )
    envelope = replace(request.envelope, content=content)
    await driver.wait_until_idle()
    if request.starts_turn:
        await driver.submit(request.text, envelope)
    else:
        driver.session.record(Queued(request.text, "comment", envelope))


@handles
async def find_prompt(peer: Peer, request: s.FindPrompt) -> int:
    trail = await Trail.of(peer.host.session(request.session).history.log)
    for prompt in reversed(trail.prompts):
        if s.uuid_of(prompt) == request.uuid:
            return prompt.id
    raise RoostError(f"There is no checkpoint for the message {request.uuid}.")


@handles
async def cut(peer: Peer, request: s.CutAfter) -> None:
    driver = peer.host.driver(request.session)
    work = partial(cut_after, driver.session, request.uuid, request.dropping)
    await driver.between_turns("Rewinding", work, interruptible=False)
