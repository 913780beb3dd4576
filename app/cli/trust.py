"""`roost trust`."""

import os
from pathlib import Path

from roost.app.cli.parser import Parser
from roost.app.config.errors import RoostError
from roost.app.config.paths import Paths
from roost.app.config.trust import TRUSTED, record_decision, trust_root
from roost.app.protocol.text import printable


def main(arguments: list[str]) -> int:
    parser = Parser(
        "roost trust",
        description="Let a folder's settings allow tools, set variables and run commands.",
    )
    parser.add_argument(
        "directory", nargs="?", default=".", type=Path, help="default: the current one"
    )
    directory, paths = parser.parse_args(arguments).directory.resolve(), Paths(os.environ)
    if not directory.is_dir():
        raise RoostError(f"{directory} is not a folder.")
    if (root := trust_root(directory)) == paths.home:
        raise RoostError(
            "Your home folder can be trusted for only one session at a time, in the desktop."
        )
    record_decision(paths, root, TRUSTED, True)
    print(f"Trusted {printable(str(root))}")
    return 0
