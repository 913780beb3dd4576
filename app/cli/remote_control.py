"""`roost remote-control`."""

import argparse
import socket
from importlib.util import find_spec
from pathlib import Path

import msgspec

from roost.app.cli.flags.remote import add_name_prefix
from roost.app.cli.parser import Parser
from roost.app.cli.shell import launch_here
from roost.app.config.errors import RoostError
from roost.app.config.hosts import NAME_PREFIX, RemoteControl
from roost.app.config.installation import extra_command
from roost.app.config.settings import SettingsFiles


def main(arguments: list[str]) -> int:
    parser = Parser("roost remote-control", description="Serve the desktop to a browser.")
    parser.add_argument("--bind", metavar="ADDRESS", help="where to listen; default: 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: any free one")
    parser.add_argument("--url", help="where a proxy, such as `tailscale serve`, makes it appear")
    parser.add_argument("--name", help="the title of the page")
    add_name_prefix(parser)
    # How a desktop runs it for the session that it has open.
    parser.add_argument("--beside", default="", help=argparse.SUPPRESS)
    options, launch = parser.parse_args(arguments), launch_here()
    if not (find_spec("textual_serve") and find_spec("segno")):
        raise RoostError(f"Remote Control needs the web extra. Run: {extra_command('web')}")
    settings = SettingsFiles(launch).current()
    saved = msgspec.structs.asdict(settings.values.remote_control)
    given = {key: value for key in saved if (value := getattr(options, key)) is not None}
    try:
        address = msgspec.convert(saved | given, RemoteControl)
    except msgspec.ValidationError:
        raise RoostError("--port takes a number up to 65535.") from None
    prefix = options.name_prefix or settings.env.get(NAME_PREFIX) or socket.gethostname()
    from roost.app.web.server import serve

    serve(address, options.name or f"{prefix}-{Path(launch.directory).name}", options.beside)
    return 0
