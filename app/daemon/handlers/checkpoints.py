"""Requests to go back to before a prompt."""

from roost.app.daemon.peer import Peer, handles
from roost.app.engine.compaction import compact
from roost.app.engine.rewind.conversation import rewind
from roost.app.engine.rewind.files import restore_files
from roost.app.engine.rewind.plan import plan_undo
from roost.app.engine.rewind.trail import Milestones, Trail
from roost.app.protocol.topics import checkpoints as q

_EXCERPT_CHARACTERS = 1_000


@handles
async def list_checkpoints(peer: Peer, request: q.ListCheckpoints) -> q.Checkpoints:
    session = peer.host.session(request.session)
    trail = await Trail.of(session.history.log)
    prompts = [
        q.Checkpoint(p.id, p.text[:_EXCERPT_CHARACTERS], p.time, p.id in session.context.marks)
        for p in trail.prompts
    ]
    cleared, was_rewound = session.state.cleared, session.history.fold(Milestones).was_rewound
    return q.Checkpoints(prompts, cleared.previous if cleared else "", was_rewound)


@handles
async def plan(peer: Peer, request: q.PlanUndo) -> q.UndoPlan:
    planned = await plan_undo(peer.host.session(request.session), request.prompt)
    files = tuple(sorted((entry.undo for entry in planned.entries), key=lambda undo: undo.path))
    return q.UndoPlan(files, tuple(sorted(planned.skipped.items())))


@handles
async def restore(peer: Peer, request: q.RestoreFiles) -> q.Undone:
    driver = peer.host.driver(request.session)
    return await driver.between_turns(
        "Restoring files",
        lambda: restore_files(driver.session, request.prompt, request.files),
        interruptible=False,
    )


@handles
async def rewind_conversation(peer: Peer, request: q.Rewind) -> str:
    driver = peer.host.driver(request.session)
    return await driver.between_turns(
        "Rewinding", lambda: rewind(driver.session, request.prompt), interruptible=False
    )


@handles
async def summarise_around(peer: Peer, request: q.SummariseAround) -> str:
    driver = peer.host.driver(request.session)
    prompt = (await Trail.of(driver.session.history.log)).prompt(request.prompt)
    await driver.between_turns(
        "Summarising",
        lambda: compact(driver.session, "manual", request.focus, **{request.side: prompt.id}),
        interruptible=True,
    )
    return prompt.text
