"""The names that users give."""

import random
from collections.abc import Iterable

from roost.app.config.errors import RoostError
from roost.app.fleet.wording import one_line
from roost.app.protocol.topics.fleet import Row

_LONGEST = 100
_QUALITIES = ("amber", "brisk", "calm", "dusky", "eager", "keen", "merry", "quiet", "swift", "wry")
_BIRDS = ("crane", "finch", "heron", "kite", "lark", "owl", "plover", "robin", "tern", "wren")


def checked_name(text: str) -> str:
    if not (name := one_line(text)):
        raise RoostError("The name is empty.")
    if len(name) > _LONGEST:
        raise RoostError(f"A name can have at most {_LONGEST} characters.")
    return name


def free_name(name: str, session: str, rows: Iterable[Row]) -> str:
    """`name`, with two words added if another live session has it."""
    taken = {row.name for row in rows if row.is_loaded and row.session != session}
    while name in taken:
        name += f"-{random.choice(_QUALITIES)}-{random.choice(_BIRDS)}"
    return name
