"""`roost restore`."""

from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import ListDeleted, RestoreRow


def main(arguments: list[str]) -> int:
    parser = row_parser(
        "restore",
        "Bring back a deleted session with its branch and files. With none named, list them.",
        is_optional=True,
    )
    if not (query := parser.parse_args(arguments).session):
        rows = service().request(ListDeleted())
        lines = [f"{row.id}  {row.label}  ({row.directory})" for row in rows]
        print(printable("\n".join(lines)) or "No session has been deleted.")
        return 0
    restored = service().request(RestoreRow(launch_here(), query))
    print(printable("\n".join((f"restored {restored.row.id}", *restored.messages))))
    return 0
