"""What the commands that act on the background service have in common. None loads asyncio."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from roost.app.cli.parser import Parser
from roost.app.config.errors import RoostError
from roost.app.config.launch import Flags, Launch
from roost.app.config.paths import Paths
from roost.app.config.runtime import Runtime
from roost.app.protocol.dialing import Dialer
from roost.app.protocol.link import Link
from roost.app.protocol.text import readable_name

if TYPE_CHECKING:
    from roost.app.cli.machines import Machines


def launch_here(flags: Flags | None = None, *, interactive: bool = True) -> Launch:
    try:
        directory = Path.cwd()
        str(directory).encode()
    except (FileNotFoundError, UnicodeError):
        raise RoostError(
            "The current folder has been deleted, or its name is not valid UTF-8."
        ) from None
    launch = Launch.of(directory, os.environ, flags or Flags(), interactive=interactive)
    if launch.flags.plugin_urls or any(map(os.path.isfile, launch.flags.plugin_dirs)):
        from roost.app.extensions.plugins.sideloading import with_folders_only

        return with_folders_only(launch)
    return launch


@cache
def service() -> "Machines":
    from roost.app.cli.machines import Machines

    return Machines(local_service)


def local_service() -> Link:
    """A connection to the worker, which is started if need be."""
    dialer = Dialer(Runtime(Paths(os.environ)), cache(lambda why: print(why, file=sys.stderr)))
    while not (link := dialer.attempt()):
        pass
    return link


def row_parser(command: str, description: str, *, is_optional: bool = False) -> Parser:
    parser = Parser(f"roost {command}", description=description)
    parser.add_argument(
        "session",
        nargs="?" if is_optional else None,
        type=readable_name,
        help="its id or name, or enough of either",
    )
    return parser
