"""The `/` menu."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from roost.app.client.composing.completion import Item, Offer

_SEPARATORS = re.compile(r"[/:_-]+")


class Listed(NamedTuple):
    names: tuple[str, ...]
    """With their slashes. Any after the first is an alias."""
    usage: str
    description: str
    needs_argument: bool = False


def offer_commands(typed: str, commands: Iterable[Listed], start: int = 0) -> Offer:
    commands = sorted(commands)
    ranks = {each: _rank(typed, each) for each in commands}
    if found := sorted((each for each in commands if ranks[each]), key=lambda each: ranks[each]):
        # A bare slash and Enter should not run whichever command comes first.
        return Offer(start, [_item(each) for each in found], is_preselected=typed != "/")
    by_name = {name: each for each in commands for name in each.names}
    near = dict.fromkeys(by_name[name] for name in get_close_matches(typed, by_name, 5, 0.7))
    return Offer(start, [_item(each) for each in near], is_preselected=False)


def _rank(typed: str, command: Listed) -> int:
    """From best to worst: whole, whole but for its plugin, a start, a later word's. 0 if none."""
    if typed in command.names:
        return 1
    if command.names[0].endswith(f":{typed[1:]}"):
        return 2
    wanted = _SEPARATORS.sub("", typed).lower()
    ranks: list[int] = []
    for name in command.names:
        words = _SEPARATORS.split(name.lower())[1:]
        own = 3 if name == command.names[0] else 4
        starts = (n for n in range(len(words)) if "".join(words[n:]).startswith(wanted))
        ranks += (own if start == 0 else own + 2 for start in starts)
    return min(ranks, default=0)


def _item(command: Listed) -> Item:
    aliases = f" ({', '.join(command.names[1:])})" if command.names[1:] else ""
    detail = command.description.partition("\n")[0] + aliases
    return Item(f"{command.names[0]} ", command.usage, detail, not command.needs_argument)
