"""Reading the values of flags."""

import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.files import parse_object, read_object


def items(values: list[str] | None) -> tuple[str, ...]:
    """Split at commas and spaces, except inside a rule's parentheses."""
    found = []
    for value in values or ():
        depth, item = 0, ""
        for character in value:
            depth += (character == "(") - (character == ")")
            if depth <= 0 and character in ", \t\n":
                found.append(item)
                item = ""
            else:
                item += character
        found.append(item)
    return tuple(filter(None, found))


def positive(value: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]*", value):
        raise ArgumentTypeError(f"takes a whole number above 0, not {value!r}")
    return int(value)


def file_named(value: str) -> str | None:
    """None for JSON that is given inline."""
    return None if value.lstrip().startswith("{") else str(Path(value).resolve())


def json_object(value: str, flag: str) -> dict[str, Any]:
    """Given inline, or as the name of a file."""
    if not file_named(value):
        return parse_object(value.encode(), flag)
    if not Path(value).exists():
        raise RoostError(f"{flag}: there is no file {value}")
    return read_object(Path(value))
