"""`roost restore`."""

from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import ListDeleted, RestoreRow
from roost.app.protocol.topics.worktrees import ListSavedWorktrees, RestoreWorktrees


def main(arguments: list[str]) -> int:
    parser = row_parser(
        "restore",
        "Bring back a deleted session with its branch and files. With none named, list them.",
        is_optional=True,
    )
    query, launch, link = parser.parse_args(arguments).session, launch_here(), service()
    rows, deleted_alone = link.request(ListDeleted()), link.request(ListSavedWorktrees(launch))
    for row in rows:
        deleted_alone.pop(row.session, None)
    if not query:
        lines = [f"{row.id}  {row.label}  ({row.directory})" for row in rows]
        lines += (f"{id[:8]}  its worktree  ({path})" for id, path in deleted_alone.items())
    elif session := next((id for id in deleted_alone if query in (id, id[:8])), None):
        lines = link.request(RestoreWorktrees(launch, session))
    else:
        restored = link.request(RestoreRow(launch, query))
        lines = [f"restored {restored.row.id}", *restored.messages]
    print(printable("\n".join(lines)) or "No session has been deleted.")
    return 0
