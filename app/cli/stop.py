"""`roost stop`, or `roost kill`."""

from roost.app.cli.shell import row_parser, service
from roost.app.protocol.topics.fleet import FindRow, StopRow


def main(arguments: list[str]) -> int:
    parser = row_parser("stop", "End a session's turn and commands. Its row and its work stay.")
    row = service().request(FindRow(parser.parse_args(arguments).session))
    service().request(StopRow(row.id))
    print(f"stopped {row.id}")
    return 0
