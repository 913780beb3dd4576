from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.protocol.requests import Target


def add(parser: ArgumentParser) -> None:
    which = parser.add_argument_group("which session").add_mutually_exclusive_group().add_argument
    which("-c", "--continue", dest="latest", action="store_true", help="this folder's latest")
    which(
        "-r",
        "--resume",
        nargs="?",
        const="",
        metavar="ID",
        help="by id or log path; bare, from a list",
    )
    which("--session-id", metavar="UUID", help="a new one with this id")


def read(options: Namespace) -> dict[str, Any]:
    if options.print and options.resume == "":
        raise RoostError("With -p, --resume needs a session id.")
    return {}


def target_of(options: Namespace) -> Target:
    return Target(new_id=options.session_id, latest=options.latest, resume=options.resume)
