"""Requests that look into a conversation or change how it goes on."""

from pathlib import Path

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.launch import MODEL_LINES
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.asides import answer_aside, recap
from roost.app.engine.compaction import compact
from roost.app.engine.features.goals import Goals, directive
from roost.app.engine.features.tally import Tally
from roost.app.engine.instructions import instruction_files, remind_of_edit
from roost.app.engine.measuring import measure_context
from roost.app.model.request import Prompt
from roost.app.protocol.records import Queued
from roost.app.protocol.topics import conversation as q

_LONGEST_GOAL = 4_000


@handles
async def compact_now(peer: Peer, request: q.Compact) -> None:
    driver = peer.host.driver(request.session)
    await driver.between_turns(
        "Summarising", lambda: compact(driver.session, "manual", request.focus), interruptible=True
    )


@handles
async def context_usage(peer: Peer, request: q.MeasureContext) -> q.ContextUsage:
    session = peer.host.session(request.session)
    session.world.reload_settings()
    return await measure_context(session)


@handles
async def activity(peer: Peer, request: q.MeasureActivity) -> q.Activity:
    tally = peer.host.session(request.session).history.fold(Tally)
    return q.Activity(
        tally.prompts, tally.api_seconds, tally.lines_added, tally.lines_removed, tally.last_reply
    )


@handles
async def aside(peer: Peer, request: q.AskAside) -> str:
    session = peer.host.session(request.session)
    return await answer_aside(session, request.question, request.earlier)


@handles
async def recap_session(peer: Peer, request: q.Recap) -> str:
    return await recap(peer.host.session(request.session))


@handles
async def set_up(peer: Peer, request: q.DescribeSetUp) -> q.SetUp:
    world = peer.host.session(request.session).world
    world.reload_settings()
    sources = tuple(dict.fromkeys(entry.source for entry in world.settings.entries))
    return q.SetUp(world.client.endpoint.url, world.client.endpoint.source, sources)


@handles
async def memory_files(peer: Peer, request: q.ListMemoryFiles) -> list[str]:
    return await instruction_files(peer.host.session(request.session))


@handles
async def memory_edited(peer: Peer, request: q.MemoryEdited) -> None:
    await remind_of_edit(peer.host.session(request.session), Path(request.path))


@handles
async def models(peer: Peer, request: q.ListModels) -> list[q.ModelChoice]:
    world = peer.host.session(request.session).world
    world.reload_settings()
    world.client.refresh()
    lines = () if world.client.endpoint.local else MODEL_LINES
    choices: dict[str, q.ModelChoice] = {}
    offered = filter(world.client.is_available, (*lines, *world.client.extra_models()))
    for name in (*offered, world.client.default_model(), world.model.id):
        model = world.client.resolve(name)
        price = (model.price.input, model.price.output) if model.price else None
        is_current = model.id == world.model.id
        choice = q.ModelChoice(
            name, model.id, model.context_window, model.efforts, is_current, price
        )
        choices.setdefault(model.id, choice)
    return list(choices.values())


@handles
async def tune(peer: Peer, request: q.Tune) -> q.Tuning:
    session = peer.host.session(request.session)
    session.world.reload_settings()
    model = session.world.model
    if request.default_effort:
        session.record(msgspec.structs.replace(session.configured, effort=None))
    if request.thinking is False and not model.can_skip_thinking(session.effort):
        at_effort = f" at {session.effort} effort" if model.thinking_off != "never" else ""
        raise RoostError(f"{model.id} always thinks{at_effort}. A lower /effort makes it brief.")
    if (request.fast, request.thinking) != (None, None):
        session.record(q.Tuned(request.fast, request.thinking))
    tuned = session.tuned(Prompt((), ()))
    thinks = tuned.thinking or not model.can_skip_thinking(session.effort)
    return q.Tuning(tuned.fast, thinks and model.thinking != "none", session.effort)


@handles
async def set_goal(peer: Peer, request: q.SetGoal) -> q.Goal | None:
    driver, condition = peer.host.driver(request.session), request.condition.strip()
    session = driver.session
    if len(condition) > _LONGEST_GOAL:
        raise RoostError(f"A goal can have at most {_LONGEST_GOAL:,} characters.")
    replaced = session.history.fold(Goals).active
    if condition:
        session.record(q.GoalSet(condition))
        try:
            await driver.submit(directive(condition))
        except RoostError:
            session.record(q.GoalEnded("cleared"))
            raise
    elif replaced:
        session.record(q.GoalEnded("cleared"))
        session.record(Queued("The user has withdrawn the goal.", "reminder"))
    return replaced


@handles
async def show_goal(peer: Peer, request: q.ShowGoal) -> q.Goal | None:
    return peer.host.session(request.session).history.fold(Goals).latest
