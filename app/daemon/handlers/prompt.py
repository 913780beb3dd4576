"""What the worker does for the prompt."""

from roost.app.daemon.path_finder import finder_for
from roost.app.daemon.peer import Peer, handles
from roost.app.engine.suggestions import suggest_prompt
from roost.app.protocol.topics import prompt as p


@handles
async def run_shell(peer: Peer, request: p.RunShell) -> None:
    await peer.host.driver(request.session).run_shell(request.command)


@handles
async def withdraw(peer: Peer, request: p.Withdraw) -> list[str]:
    session = peer.host.session(request.session)
    prompts = [queued for queued in session.state.queue.values() if queued.kind == "prompt"]
    if prompts:
        session.record(p.Withdrawn([queued.id for queued in prompts]))
        session.live.flush()
    return [queued.text for queued in prompts]


@handles
async def find_paths(peer: Peer, request: p.FindPaths) -> list[str]:
    return await finder_for(request.launch).find(request.query)


@handles
async def suggest(peer: Peer, request: p.Suggest) -> str:
    return await suggest_prompt(peer.host.session(request.session))
