"""JSON whose keys know their lines, for warnings that say where to look."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from roost.app.config.files import read_object

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?|\n')


class Member(NamedTuple):
    line: int
    key: str
    value: Any


class Members(tuple[Member, ...]):
    """An object, with any repeated keys."""

    def find(self, key: str) -> Member | None:
        return next((member for member in reversed(self) if member.key == key), None)


def read_members(path: Path) -> Members:
    """Like `read_object`, which also supplies the errors."""
    if not read_object(path):
        return Members()
    data, line = path.read_bytes(), 1

    def tag_key(match: re.Match[str]) -> str:
        nonlocal line
        tagged = f'"{line}:{match[1]}":' if match[2] else match[0]
        line += match[0].count("\n")
        return tagged

    def untag(pairs: list[tuple[str, Any]]) -> Members:
        split = ((*key.split(":", 1), value) for key, value in pairs)
        return Members(Member(int(number), key, value) for number, key, value in split)

    tagged = _STRING.sub(tag_key, data.decode(json.detect_encoding(data)))
    members: Members = json.loads(tagged, object_pairs_hook=untag)
    return members
