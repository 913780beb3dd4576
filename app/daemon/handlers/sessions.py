"""What the worker does for each request about a session."""

import asyncio

from roost.app.daemon.peer import Peer, handles
from roost.app.engine.approving.explain import explain_question
from roost.app.engine.features.hooks.lifecycle import SessionHooks
from roost.app.engine.store import find_log, saves_nothing
from roost.app.fleet import inbox
from roost.app.fleet.archive import read_page
from roost.app.protocol import requests as q
from roost.app.protocol.events import Page


@handles
async def open_session(peer: Peer, request: q.Open) -> str:
    session = (await peer.host.open(request.launch, request.target, peer)).session.id
    peer.held.add(session)
    if peer.has_left:
        await peer.release_all()
    return session


@handles
async def expect(peer: Peer, request: q.Expect) -> None:
    if not (request.target.fork or saves_nothing(request.launch)):
        log, is_new = await asyncio.to_thread(find_log, request.launch, request.target)
        if not (is_new or log.stem in peer.host.drivers):
            peer.host.reading_ahead.begin(log)


@handles
async def attach(peer: Peer, request: q.Attach) -> None:
    peer.watch(peer.host.session(request.session))


@handles
async def load_older(peer: Peer, request: q.LoadOlder) -> Page:
    if driver := peer.host.drivers.get(request.session):
        return driver.session.history.log.page(request.older)
    row = peer.host.fleet.roster.require(request.session)
    return await asyncio.to_thread(read_page, row, request.older)


@handles
async def submit(peer: Peer, request: q.Submit) -> None:
    await peer.host.driver(request.session).submit(request.text)


@handles
async def interrupt(peer: Peer, request: q.Interrupt) -> None:
    peer.host.driver(request.session).interrupt()


@handles
async def respond(peer: Peer, request: q.Respond) -> None:
    sessions = [driver.session for driver in peer.host.drivers.values()]
    await inbox.respond(peer.host.session(request.session), request, sessions)


@handles
async def explain(peer: Peer, request: q.Explain) -> str:
    return await explain_question(peer.host.session(request.session))


@handles
async def configure(peer: Peer, request: q.Configure) -> None:
    peer.host.session(request.session).configure(request.model, request.effort, request.mode)


@handles
async def totals(peer: Peer, request: q.Totals) -> dict[str, q.ModelTotal]:
    session = peer.host.session(request.session)
    models = {name: session.world.client.resolve(name) for name in session.state.spend}
    return {
        name: q.ModelTotal(
            spend.usage, spend.cost, models[name].context_window, models[name].max_output_tokens
        )
        for name, spend in session.state.spend.items()
    }


@handles
async def close(peer: Peer, request: q.Close) -> None:
    peer.unwatch(request.session)
    peer.previews.discard(request.session)
    peer.held.discard(request.session)
    if request.end and (driver := peer.host.drivers.get(request.session)):
        # /resume opens the next session before it closes this one.
        driver.session.world.feature(SessionHooks).left(for_another=bool(peer.held))
    await peer.host.release(request.session, peer, end=request.end)


@handles
async def ping(peer: Peer, request: q.Ping) -> None:
    pass
