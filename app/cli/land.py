"""`roost land`."""

import sys

from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here, service
from roost.app.config.errors import RoostError
from roost.app.protocol.text import printable, readable_name
from roost.app.protocol.topics.fleet import FindRow, Row
from roost.app.protocol.topics.landing import Land, Landed, UndoLanding
from roost.app.protocol.wire import Disconnected

_MOST_TRIES = 3


def main(arguments: list[str]) -> int:
    parser = Parser(
        "roost land",
        description="Rebase each session's work, check it, and fast-forward the local base branch.",
    )
    parser.add_argument("sessions", nargs="*", type=readable_name, help="ids or names, in order")
    parser.add_argument(
        "--undo", action="store_true", help="undo their landings, or this repository's latest"
    )
    options = parser.parse_args(arguments)
    rows = [service().request(FindRow(query)) for query in options.sessions]
    if options.undo:
        for id in [row.id for row in reversed(rows)] or [""]:
            print(printable(service().request(UndoLanding(launch_here(), id))))
        return 0
    if not rows:
        raise RoostError("Name the sessions to land. `roost agents` lists them.")
    failures = [row for row in rows if not _land(row)]
    return 1 if failures else 0


def _land(row: Row) -> bool:
    if row.is_active:
        waiting = f"{row.id} lands when its turn ends. To call that off: roost stop {row.id}"
        print(waiting, file=sys.stderr)
    result = _result(row)
    print(printable(f"{row.id} {'' if result.has_succeeded else 'Not landed. '}{result.message}"))
    sys.stdout.flush()
    return result.has_succeeded


def _result(row: Row) -> Landed:
    """Each step is safe to repeat, so a landing that a crash cut short is asked for again."""
    for _ in range(_MOST_TRIES):
        try:
            return service().request(Land(row.id, launch_here()))
        except Disconnected:
            service().hang_up()
        except RoostError as error:
            return Landed(False, str(error))
    raise Disconnected
