"""`roost respawn`."""

import sys

from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.config.errors import RoostError
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import FindRow, ListRows, Respawn


def main(arguments: list[str]) -> int:
    parser = row_parser("respawn", "Restart a session with its conversation.", is_optional=True)
    parser.add_argument("--all", action="store_true", help="every running one, but no shell job")
    options = parser.parse_args(arguments)
    if options.all == bool(options.session):
        parser.error("give either a session or --all")
    if options.all:
        rows = [row for row in service().request(ListRows()) if row.is_loaded and not row.command]
    else:
        rows = [service().request(FindRow(options.session))]
    launch, status = launch_here(), 0
    for row in rows:
        try:
            service().request(Respawn(row.id, launch))
            print(f"respawned {row.id}")
        except RoostError as error:
            print(f"roost: {row.id}: {printable(str(error))}", file=sys.stderr)
            status = 1
    return status
