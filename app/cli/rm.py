"""`roost rm`."""

from roost.app.cli.shell import launch_here, row_parser, service
from roost.app.protocol.text import printable
from roost.app.protocol.topics.fleet import DeleteRow, FindRow


def main(arguments: list[str]) -> int:
    parser = row_parser("rm", "Delete a session's row and worktree. `roost restore` undoes it.")
    parser.add_argument(
        "--discard-unpushed",
        metavar="COMMIT@WORKTREE",
        help="even with commits that are pushed nowhere",
    )
    parser.add_argument(
        "--force-remove-worktree", metavar="WORKTREE", help="even with uncommitted files"
    )
    options = parser.parse_args(arguments)
    row = service().request(FindRow(options.session))
    deletion = service().request(
        DeleteRow(
            row.id,
            launch_here(),
            from_shell=True,
            discard_unpushed=options.discard_unpushed,
            force_remove_worktree=options.force_remove_worktree,
        )
    )
    print(f"{'removed' if deletion.is_deleted else 'kept'} {row.id}")
    if deletion.message:
        print(printable(deletion.message))
    if deletion.is_deleted and "roost restore" not in deletion.message:
        print(f"To undo: roost restore {row.id}")
    return 0 if deletion.is_deleted else 1
