from roost.app.daemon.peer import Peer, handles
from roost.app.protocol.records import Queued
from roost.app.protocol.topics.tasks import ListTasks, MoveToBackground, StopTask, TaskInfo


@handles
async def list_tasks(peer: Peer, request: ListTasks) -> list[TaskInfo]:
    session = peer.host.session(request.session)
    return [
        TaskInfo(
            t.id,
            t.kind,
            session.mask(t.description),
            t.started,
            t.outcome,
            session.mask(t.output()),
            str(t.output_file or ""),
        )
        for t in session.world.tasks
    ]


@handles
async def stop_task(peer: Peer, request: StopTask) -> None:
    session = peer.host.session(request.session)
    task = await session.world.tasks.stop(request.task)
    session.record(Queued(f"The user stopped task {task.id} ({task.description}).", "reminder"))


@handles
async def move_to_background(peer: Peer, request: MoveToBackground) -> bool:
    return peer.host.session(request.session).world.tasks.release_foreground()
