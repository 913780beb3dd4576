"""The command line that starts a session."""

import os
from argparse import Namespace

import roost
from roost.app.cli.flags import AREAS
from roost.app.cli.flags.debug import with_filter_attached
from roost.app.cli.main import SUBCOMMANDS
from roost.app.cli.parser import Parser
from roost.app.config.launch import Flags


def session_parser() -> Parser:
    commands = "\n".join(f"  {name:<16}{purpose}" for name, purpose in SUBCOMMANDS.items())
    parser = Parser(
        "roost",
        usage="roost [options] [prompt]\n       roost <command> ...",
        description="A terminal desktop for coding agents.",
        epilog=f"commands:\n{commands}",
    )
    parser.add_argument("prompt", nargs="?", help="the first prompt")
    parser.add_argument("-v", "--version", action="version", version=f"{roost.__version__} (Roost)")
    for area in AREAS:
        area.add(parser)
    return parser


def parse_arguments(arguments: list[str]) -> Namespace:
    words = [os.fsencode(argument).decode(errors="replace") for argument in arguments]
    return session_parser().parse_args(with_filter_attached(words))


def flags_of(options: Namespace) -> Flags:
    return Flags(**{name: value for area in AREAS for name, value in area.read(options).items()})
