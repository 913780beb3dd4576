"""Requests about plugins, and about importing other agents' configuration."""

import asyncio

from roost.app.config.errors import RoostError
from roost.app.config.plugins.finding import Survey
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.mcp.servers import McpServers
from roost.app.engine.features.plugins import Plugins
from roost.app.protocol.text import counted
from roost.app.protocol.topics import plugins as p


class _Unanswered(Exception):
    pass


@handles
async def list_plugins(peer: Peer, request: p.ListPlugins) -> p.Overview:
    world = peer.host.session(request.session).world
    world.reload_settings()

    def look() -> p.Overview:
        from roost.app.extensions.plugins.overview import overview

        return overview(Survey(world.launch, world.settings))

    return await asyncio.to_thread(look)


@handles
async def change_plugins(peer: Peer, request: p.ChangePlugins) -> p.Outcome:
    launch = peer.host.session(request.session).launch

    def confirm(question: str) -> bool:
        if question not in request.answers:
            raise _Unanswered(question)
        return request.answers[question]

    def change() -> p.Outcome:
        from roost.app.extensions.plugins.changes import apply
        from roost.app.extensions.plugins.shop import Shop

        shop = Shop(launch, confirm)
        try:
            apply(shop, request.change)
        except _Unanswered as unanswered:
            return p.Outcome([], str(unanswered))
        except (RoostError, OSError) as error:
            raise RoostError("\n".join([*shop.said, str(error)])) from None
        return p.Outcome(shop.said)

    if (outcome := await asyncio.to_thread(change)).question:
        return outcome
    # The session warns of those by itself.
    problems = (await reload_plugins(peer, p.ReloadPlugins(request.session))).lines
    return p.Outcome([line for line in outcome.lines if line not in problems])


@handles
async def reload_plugins(peer: Peer, request: p.ReloadPlugins) -> p.Outcome:
    world = peer.host.session(request.session).world
    world.reload_settings()
    await (catalogue := world.feature(Catalogue)).refresh()
    await (plugins := world.feature(Plugins)).refresh()
    await (servers := world.feature(McpServers)).refresh()
    skills, agents = catalogue.shelves.skills.items, catalogue.shelves.agents.items
    counts = {
        "skill": sum(skill.source.kind == "plugin" for skill in skills.values()),
        "agent": sum(agent.source.kind == "plugin" for agent in agents.values()),
        "MCP server": sum(each.definition.scope == "plugin" for each in servers.all.values()),
    }
    parts = ", ".join(counted(count, noun) for noun, count in counts.items())
    loaded = f"Loaded {counted(len(plugins.found.active), 'plugin')}: {parts}."
    return p.Outcome([loaded, *plugins.found.problems])


@handles
async def list_imports(peer: Peer, request: p.ListImports) -> list[p.Importable]:
    def look() -> list[p.Importable]:
        from roost.app.extensions.importing import find_offers

        offers = find_offers(request.launch, request.agent)
        return [p.Importable(offer.id, offer.label, offer.obstacle) for offer in offers]

    return await asyncio.to_thread(look)


@handles
async def run_import(peer: Peer, request: p.Import) -> p.Outcome:
    def run() -> p.Outcome:
        from roost.app.extensions.importing import bring

        done, failed = bring(request.launch, request.agent, request.chosen)
        return p.Outcome(done + failed)

    return await asyncio.to_thread(run)
