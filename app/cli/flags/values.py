"""Reading the values of flags."""

import os
import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from roost.app.config.errors import RoostError
from roost.app.config.files import LARGEST_JSON, check_size, parse_object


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
    """None for JSON that is given inline or through a pipe, and so cannot be read again."""
    return None if _is_inline(value) or not os.path.isfile(value) else os.path.realpath(value)


def json_object(value: str, flag: str) -> dict[str, Any]:
    """Given inline, or as the name of a file."""
    if _is_inline(value):
        return parse_object(value.encode(), flag)
    return parse_object(content_of(value, flag, LARGEST_JSON), value)


def content_of(file: str, flag: str, limit: int) -> bytes:
    """A file that the user names may be a pipe, as with `<(command)`."""
    try:
        with Path(file).open("rb") as source:
            data = source.read(limit + 1)
    except OSError as error:
        raise RoostError(f"{flag}: cannot read {file}: {error.strerror}.") from None
    check_size(len(data), limit, file)
    return data


def _is_inline(value: str) -> bool:
    return value.lstrip().startswith("{")
