"""Reading the values of flags."""

import re
from argparse import ArgumentTypeError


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
