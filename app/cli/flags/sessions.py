from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.tokens import parse_window
from roost.app.protocol.requests import Target


def add(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("which session")
    which, flag = group.add_mutually_exclusive_group().add_argument, group.add_argument
    which("-c", "--continue", dest="latest", action="store_true", help="this folder's latest")
    which(
        "-r",
        "--resume",
        nargs="?",
        const="",
        metavar="ID",
        help="by id, name or log path; bare, from a list",
    )
    which("--from-pr", nargs="?", const="", metavar="PR", help="one linked to a number or URL")
    flag("--fork-session", action="store_true", help="resume a copy, and leave the original")
    flag("--session-id", metavar="UUID", help="the id for a new session or a copy")
    flag("--no-session-persistence", action="store_true", help="with -p, keep no log")
    flag("--autocompact", metavar="SIZE", help="summarise at this many tokens: 100k to 1M, or auto")


def read(options: Namespace) -> dict[str, Any]:
    target = target_of(options)
    resumes = target.latest or target.resume is not None
    if options.print and target.resume == "":
        raise RoostError("With -p there is no list to pick from. Give --resume a session id.")
    if target.fork and not resumes:
        raise RoostError("--fork-session needs --continue or --resume.")
    if target.new_id and resumes and not target.fork:
        raise RoostError("A resumed session keeps its id, so --session-id needs --fork-session.")
    if options.no_session_persistence and not options.print:
        raise RoostError("--no-session-persistence needs -p.")
    return {
        "no_session_persistence": options.no_session_persistence,
        "autocompact": None if options.autocompact is None else parse_window(options.autocompact),
    }


def target_of(options: Namespace) -> Target:
    return Target(
        new_id=options.session_id,
        latest=options.latest,
        resume=options.resume if options.from_pr is None else "",
        pull=options.from_pr,
        fork=options.fork_session,
    )
