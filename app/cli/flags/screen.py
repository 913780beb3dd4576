from argparse import ArgumentParser, Namespace
from typing import Any


def add_screen_reader(parser: ArgumentParser) -> None:
    """Every command that opens a front end takes it."""
    parser.add_argument(
        "--ax-screen-reader", action="store_true", help="plain lines, for a screen reader"
    )


add = add_screen_reader


def read(options: Namespace) -> dict[str, Any]:
    return {"verbose": options.verbose}
