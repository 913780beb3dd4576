"""`roost ps`."""

import json

import msgspec

from roost.app.cli.shell import local_service, row_parser, service
from roost.app.client.resource_words import resource_lines
from roost.app.protocol.text import printable
from roost.app.protocol.topics.costs import Measure
from roost.app.protocol.topics.fleet import FindRow, ListRows


def main(arguments: list[str]) -> int:
    parser = row_parser("ps", "Print sessions' processes, ports, CPU and memory.", is_optional=True)
    parser.add_argument("--json", action="store_true", help="an object by id, for a script")
    options = parser.parse_args(arguments)
    chosen = service().request(FindRow(options.session)) if options.session else None
    measured = service().request(Measure(chosen.id if chosen else ""))
    if options.json:
        print(json.dumps(msgspec.to_builtins(measured)))
        return 0
    rows = [chosen] if chosen else local_service().request(ListRows())
    for row in (row for row in rows if row.id in measured):
        lines = resource_lines(measured[row.id], None) or ["no processes"]
        print(printable(f"{row.id} {row.label}"), *lines, sep="\n  ")
    if not measured:
        print("No session is running.")
    return 0
