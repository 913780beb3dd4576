from argparse import ArgumentParser, Namespace
from typing import Any

from roost.app.cli.flags.values import positive
from roost.app.config.errors import RoostError


def add(parser: ArgumentParser) -> None:
    flag = parser.add_argument_group("print mode").add_argument
    flag("-p", "--print", action="store_true", help="run one turn, print the answer and exit")
    flag("--output-format", choices=("text", "json"), help="text is the default")
    flag("--max-turns", type=positive, metavar="N", help="fail after this many model replies")


def read(options: Namespace) -> dict[str, Any]:
    if not options.print and (options.output_format or options.max_turns):
        raise RoostError("--output-format and --max-turns need -p.")
    return {"max_turns": options.max_turns}
