"""`roost update` and `roost install`. Roost never changes its own files."""

import os
import re
import sys

from roost.app.cli.parser import Parser
from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.installation import update_command


def main(arguments: list[str]) -> int:
    parser = Parser("roost update", description="Print the command that updates this copy.")
    parser.add_argument("version", nargs="?", help="such as 0.1.0; by default the latest")
    version = parser.parse_args(arguments).version
    if switch(os.environ, "DISABLE_UPDATES"):
        raise RoostError("DISABLE_UPDATES is set. Ask whoever manages this machine.")
    if not (named := re.fullmatch(r"stable|latest|v?(\d[\w.]*)", version or "latest")):
        raise RoostError(f"Give a version such as 0.1.0, stable or latest, not {version!r}.")
    command = update_command(named[1])
    print("Roost does not update itself. Sessions keep running while you run:", file=sys.stderr)
    print(command)
    return 0
