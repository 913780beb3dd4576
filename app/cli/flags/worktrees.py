from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from roost.app.config.errors import RoostError

ALREADY_IN_TMUX = "--tmux=inside"
"""Takes the place of `--tmux`. Without a flag there, a list before it would swallow the prompt."""


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("worktrees").add_argument
    flag(
        "-w",
        "--worktree",
        nargs="?",
        const="",
        metavar="NAME",
        help="work in this git worktree, a new one, or one for '#123' or a pull request's URL",
    )
    flag(
        "--tmux",
        action="store_const",
        const="auto",
        help="with -w, in a tmux session; in iTerm2 as native panes, unless --tmux=classic",
    )
    # Spelled out, because a flag with an optional value would swallow the prompt after it.
    flag("--tmux=classic", dest="tmux", action="store_const", const="classic", help=SUPPRESS)
    flag(ALREADY_IN_TMUX, dest="tmux", action="store_const", const=None, help=SUPPRESS)


def read(options: Namespace) -> dict[str, Any]:
    if options.tmux and options.worktree is None:
        raise RoostError("--tmux needs --worktree.")
    if options.tmux and (options.print or options.bg):
        raise RoostError("--tmux opens the desktop, so it cannot go with -p or --bg.")
    return {"worktree": options.worktree}
