from roost.app.daemon.peer import Peer, handles
from roost.app.engine.features.schedules.timetable import Timetable
from roost.app.protocol.records import Queued
from roost.app.protocol.topics.schedules import (
    CancelSchedules,
    ListSchedules,
    Schedule,
    Unscheduled,
)


@handles
async def list_schedules(peer: Peer, request: ListSchedules) -> list[Schedule]:
    return list(peer.host.session(request.session).history.fold(Timetable))


@handles
async def cancel_schedules(peer: Peer, request: CancelSchedules) -> None:
    session = peer.host.session(request.session)
    for schedule in session.history.fold(Timetable):
        if schedule.id == request.schedule or (schedule.is_loop and not request.schedule):
            session.record(Unscheduled(schedule.id))
            session.notice("info", f"Cancelled: {schedule.subject}")
            session.record(Queued(f"The user cancelled scheduled task {schedule.id}.", "reminder"))
