from argparse import ArgumentParser, Namespace
from typing import Any

from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.hosts import NAME_PREFIX, host_entry
from roost.app.config.launch import Launch


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("other machines").add_argument
    flag("--host", metavar="NAME", help="run the session there; see `roost host`")
    flag(
        "--remote-control",
        "--rc",
        nargs="?",
        const="",
        metavar="NAME",
        help="serve it to a browser",
    )
    add_name_prefix(parser)


def add_name_prefix(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--remote-control-session-name-prefix",
        dest="name_prefix",
        metavar="PREFIX",
        help="starts the title of the browser's page; default: this machine's name",
    )


def read(options: Namespace) -> dict[str, Any]:
    if options.host and (options.print or options.init_only or options.tmux):
        raise RoostError("-p, --init-only and --tmux work on this machine only. Run them over ssh.")
    if options.remote_control is not None and (options.print or options.init_only or options.bg):
        raise RoostError("--rc needs the desktop. `roost remote-control` serves without one.")
    if options.name_prefix and options.remote_control is None:
        raise RoostError("--remote-control-session-name-prefix needs --remote-control.")
    return {"name": options.remote_control} if options.remote_control and not options.name else {}


def placed(launch: Launch, options: Namespace) -> Launch:
    """These flags are the client's business, so they go in the launch and not in its `Flags`."""
    if options.host is not None:
        host_entry(launch.paths, options.host)
    if options.name_prefix:
        launch = replace(
            launch, environ=launch.environ + f"\0{NAME_PREFIX}={options.name_prefix}".encode()
        )
    return replace(launch, host=options.host or "", remote_control=options.remote_control)
