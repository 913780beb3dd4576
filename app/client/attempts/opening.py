"""What /attempts does, in a session or under the list."""

from roost.app.client.attempts.contest import Contest, attempts_with
from roost.app.client.attempts.picker import list_attempts
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.has_panes import HasPanes
from roost.app.config.launch import Launch
from roost.app.protocol.topics.fleet import ListRows, Row


async def compare(row: Row | None, launch: Launch, service: Service, front_end: FrontEnd) -> None:
    if isinstance(front_end, HasPanes):
        await front_end.compare_attempts(row)
    else:
        rows = attempts_with(row, await service.request(ListRows()))
        await list_attempts(Contest(rows, launch, service, front_end))
