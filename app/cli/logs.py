"""`roost logs`."""

from roost.app.cli.shell import row_parser, service
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import FindRow, RecentOutput


def main(arguments: list[str]) -> int:
    options = row_parser("logs", "Print a session's recent output.").parse_args(arguments)
    row = service().request(FindRow(options.session))
    if output := service().request(RecentOutput(row.id)):
        print(printable(output))
    return 0
