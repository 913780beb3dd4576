"""Requests about skills, agents and hooks."""

import asyncio
from collections import deque
from pathlib import Path

import msgspec
from msgspec import Raw

from roost.app.config.errors import RoostError
from roost.app.config.settings import SettingsFiles
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.catalogue import Catalogue, scan
from roost.app.engine.features.hooks.lifecycle import SessionHooks
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.subagents.assignment import Assignment
from roost.app.engine.features.subagents.feature import Subagents
from roost.app.engine.features.subagents.subagent import log_of
from roost.app.extensions.agents import FORK, AgentType
from roost.app.extensions.fields import items_of
from roost.app.extensions.hooks.handlers import kind_of
from roost.app.protocol.events import Page
from roost.app.protocol.records import Queued
from roost.app.protocol.topics import extensions as x

_MOST_RECORDS = 2_000


@handles
async def list_extensions(peer: Peer, request: x.ListExtensions) -> x.Inventory:
    if driver := peer.host.drivers.get(request.session):
        world = driver.session.world
        world.reload_settings()
        await world.feature(Catalogue).refresh()
        shelves, settings = world.feature(Catalogue).shelves, world.settings
        servers = [server.entry() for server in world.feature(McpServers).all.values()]
    else:
        servers = []
        settings = SettingsFiles(request.launch).current()
        shelves = await asyncio.to_thread(scan, request.launch, settings)
    values = settings.values
    skills = [
        x.SkillEntry(
            skill.name,
            skill.description,
            skill.argument_hint,
            skill.source.kind,
            str(skill.path),
            skill.visibility(values),
            skill.is_for_user(values),
            skill.is_for_model(values),
        )
        for skill in shelves.skills.items.values()
    ]
    agents = [_entry(agent) for agent in shelves.agents.items.values() if agent.name != FORK]
    styles = {style.name: style.fields.description for style in shelves.styles.items.values()}
    return x.Inventory(skills, agents, styles, shelves.problems, servers)


def _entry(agent: AgentType) -> x.AgentEntry:
    fields = agent.fields
    tools = "all" if fields.tools is None else ", ".join(items_of(fields.tools)) or "none"
    if denied := items_of(fields.disallowed_tools):
        tools += f", except {', '.join(denied)}"
    kind, path = agent.source.kind, str(agent.path)
    return x.AgentEntry(agent.name, fields.description, kind, path, fields.model, tools)


@handles
async def list_hooks(peer: Peer, request: x.ListHooks) -> list[x.HookEntry]:
    world = peer.host.session(request.session).world
    world.reload_settings()
    known = (hooks := world.feature(Hooks)).known()
    active = {id(each) for event in {hook.event for hook in known} for each in hooks.active(event)}
    return [
        x.HookEntry(
            hook.event,
            hook.matcher,
            kind_of(hook.handler),
            hook.handler.label,
            hook.origin,
            msgspec.json.format(msgspec.json.encode(hook.handler)).decode(),
            id(hook) in active,
        )
        for hook in known
    ]


@handles
async def run_start_hooks(peer: Peer, request: x.RunStartHooks) -> None:
    await peer.host.session(request.session).world.feature(SessionHooks).started()


@handles
async def list_agent_runs(peer: Peer, request: x.ListAgentRuns) -> list[x.AgentRun]:
    runs = peer.host.session(request.session).world.feature(Subagents).ledger.runs
    return [
        x.AgentRun(
            agent,
            run.started.kind,
            run.started.description,
            run.ended.outcome if run.ended else "running",
            run.progress()[:2_000],
        )
        for agent, run in runs.items()
    ]


@handles
async def read_agent(peer: Peer, request: x.ReadAgent) -> Page:
    session = peer.host.session(request.session)
    agent = session.world.feature(Subagents).ledger.addressed(request.agent).started.agent
    return await asyncio.to_thread(_newest_records, log_of(session, agent))


def _newest_records(log: Path) -> Page:
    try:
        with log.open("rb") as file:
            lines = deque(file, _MOST_RECORDS)
    except OSError as error:
        raise RoostError(f"Cannot read {log}: {error.strerror}.") from None
    return Page([Raw(line.rstrip()) for line in lines if line.endswith(b"}\n")], 0)


@handles
async def stop_agents(peer: Peer, request: x.StopAgents) -> int:
    subagents = peer.host.session(request.session).world.feature(Subagents)
    doomed = [
        agent
        for agent, subagent in subagents.running.items()
        if agent == request.agent or (not request.agent and subagent.in_background)
    ]
    await asyncio.gather(*(subagents.stop(agent, "user") for agent in doomed))
    return len(doomed)


@handles
async def start_subtask(peer: Peer, request: x.StartSubtask) -> None:
    session = peer.host.session(request.session)
    if not session.state.has_prompt:
        raise RoostError("There is no conversation to fork yet. Send a prompt first.")
    await (catalogue := session.world.feature(Catalogue)).refresh()
    about = " ".join(request.task.split())[:60]
    assignment = Assignment(catalogue.agent_named(FORK), about, request.task)
    result = await session.world.feature(Subagents).delegate(assignment)
    told = f"The user gave a fork of you this task: {request.task}\n{result.text}"
    session.record(Queued(told, "reminder"))
