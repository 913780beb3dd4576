from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.config.errors import RoostError


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("in the background").add_argument
    flag("--bg", "--background", action="store_true", help="start the session and return")
    flag("--exec", metavar="COMMAND", help="with --bg: run this on a pty, with no model")
    flag(
        "--attempts",
        metavar="N",
        help="try the task in N worktrees, or once with each model of a list such as opus,sonnet",
    )
    flag("-n", "--name", help="what to call the session")


def read(options: Namespace) -> dict[str, Any]:
    if options.attempts is not None:
        others = (options.exec, options.resume, options.worktree, options.session_id)
        if options.print or options.latest or any(other is not None for other in others):
            raise RoostError(
                "--attempts starts new sessions in new worktrees, so it cannot go with "
                "-p, -w, --exec, --continue, --resume or --session-id."
            )
    if options.bg and options.print:
        raise RoostError("--bg and -p cannot be combined: one returns at once and the other waits.")
    if options.bg and options.resume == "":
        raise RoostError("With --bg, --resume needs a session id or name.")
    if options.exec is not None and not options.bg:
        raise RoostError("--exec needs --bg.")
    if options.exec is not None and (options.prompt or options.latest or options.resume):
        raise RoostError("--exec takes one quoted command, and no prompt or conversation.")
    return {"name": options.name}
