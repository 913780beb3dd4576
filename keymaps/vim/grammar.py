"""Reading keys as a command: `["x][count][operator[count]]key[character]`."""

import re
from typing import NamedTuple

_MOST_REPEATS = 9_999
_OPERATORS = "[dcy<>]|g[~uU]"
_SHORTHANDS = {"x": "dl", "X": "dh", "s": "cl", "S": "cc", "D": "d$", "C": "c$", "Y": "yy"}
_START = r'(?:"(?P<register>.))?(?P<count>[1-9]\d*+)?+'
_KEY = r'(?P<key>[fFtTr{objects}](?=.)|g.|[^fFtTrg"{objects}])(?P<character>.?)'
_NORMAL = re.compile(rf"{_START}(?!{_OPERATORS}){_KEY.format(objects='')}", re.ASCII)
_OPERATION = re.compile(
    rf"{_START}(?P<operator>{_OPERATORS})(?P<more>[1-9]\d*+)?+{_KEY.format(objects='ia')}", re.ASCII
)
_VISUAL = re.compile(_START + _KEY.format(objects="ia"), re.ASCII)
# Nothing valid is this long, so the keys are dropped.
LONGEST = 16


class Command(NamedTuple):
    key: str
    """A motion, `i` or `a` for an object, `_` for whole lines, or a command by itself."""
    character: str = ""
    operator: str = ""
    register: str = ""
    given_count: int | None = None

    @property
    def times(self) -> int:
        return self.given_count or 1


def parse(keys: str, *, is_visual: bool) -> Command | None:
    """None until the keys make a whole command."""
    patterns = (_VISUAL,) if is_visual else (_OPERATION, _NORMAL)
    if not (match := next(filter(None, (each.fullmatch(keys) for each in patterns)), None)):
        return None
    parts = match.groupdict("")
    operator, key = parts.get("operator", ""), parts["key"]
    if not (operator or is_visual) and key in _SHORTHANDS:
        operator, key = _SHORTHANDS[key][0], _SHORTHANDS[key][1]
    if operator and key in (operator, operator[-1]):
        key = "_"
    count = None
    for digits in filter(None, (parts["count"], parts.get("more"))):
        count = min((count or 1) * int(digits), _MOST_REPEATS)
    return Command(key, parts["character"], operator, parts["register"], count)
