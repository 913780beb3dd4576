from roost.app.config.errors import RoostError
from roost.app.daemon.peer import Peer, handles
from roost.app.fleet.inbox import cleared_by
from roost.app.protocol.topics.inbox import ForeseeAlways


@handles
async def foresee_always(peer: Peer, request: ForeseeAlways) -> list[str]:
    host = peer.host
    asker = host.session(request.session)
    if not (asker.questions.current and asker.questions.current.id == request.question):
        raise RoostError("That question has already been answered.")
    cleared = await cleared_by(asker, [driver.session for driver in host.drivers.values()])
    return [row.id for session in cleared if (row := host.fleet.roster.get(session.id))]
