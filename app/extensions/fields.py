"""Reading what people and their scripts wrote, where one bad field costs only itself."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

S = TypeVar("S", bound=Struct)
Words = str | list[str]
"""A list, or one line with commas or spaces."""
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


def read_fields(data: Mapping[str, Any], shape: type[S]) -> tuple[S, dict[str, str]]:
    """The good fields of `data`, and what is wrong with each of the others."""
    values, faults = {}, {}
    for field in _fields(shape):
        if (value := data.get(field.encode_name)) is None:
            continue
        if isinstance(value, str) and field.type in (bool, bool | None):
            value = _SWITCHES.get(value.lower(), value)
        try:
            values[field.name] = msgspec.convert(value, field.type, strict=False)
        except msgspec.ValidationError as error:
            faults[field.encode_name] = str(error).replace("`", "")
    return shape(**values), faults


@cache
def _fields(shape: type[Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(shape)


def items_of(words: Words) -> list[str]:
    """Commas and spaces separate, except inside brackets: `Read, Bash(git add *) *.{c,h}`."""
    if isinstance(words, list):
        return words
    return re.findall(r"(?:\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}|[^\s,])+", words)


def matches_globs(globs: Words, path: str) -> bool:
    """As in `.gitignore`, a pattern with no slash matches at any depth."""
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE
    patterns = [pattern.removeprefix("./") for pattern in items_of(globs)]
    patterns = [f"{pattern}**" if pattern.endswith("/") else pattern for pattern in patterns]
    try:
        return glob.globmatch(path, patterns, flags=flags, limit=1000)
    except PatternLimitException:
        raise ValueError("its paths expand to more than 1,000 patterns") from None
