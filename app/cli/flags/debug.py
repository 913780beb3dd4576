import os
from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.cli.flags.values import items
from roost.app.cli.parser import around_dashes


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("debugging").add_argument
    flag(
        "--debug", nargs="?", metavar="=FILTER", help="keep a debug log; filter: mcp,hooks or !api"
    )
    flag("--debug-file", metavar="PATH", help="keep the debug log in this file")


def with_filter_attached(arguments: list[str]) -> list[str]:
    """The word after a bare `--debug` is the prompt, which argparse would take for a filter."""
    flags, rest = around_dashes(arguments)
    return ["--debug=" if word == "--debug" else word for word in flags] + rest


def read(options: Namespace) -> dict[str, Any]:
    if options.debug is None and options.debug_file is None:
        return {}
    return {
        "debug": items([options.debug or ""]),
        "debug_file": options.debug_file
        and os.path.abspath(os.path.expanduser(options.debug_file)),
    }
