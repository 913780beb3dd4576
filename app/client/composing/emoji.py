"""Shortcodes such as `:heart:`."""

import re
from functools import cache

from roost.app.client.composing.completion import Item, Offer

_OPEN = re.compile(r"(?<!\S):([\w+-]{2,60})\Z")
_CLOSED = re.compile(r"(?<!\S):([\w+-]{1,60}):\Z")
_MOST_ITEMS = 30


def closed_shortcode(text: str) -> tuple[int, str] | None:
    """If the text ends in a shortcode: where that starts, and its emoji."""
    if (match := _CLOSED.search(text)) and (emoji := _shortcodes().get(match[1].lower())):
        return match.start(), emoji
    return None


def complete_emoji(text: str) -> Offer | None:
    if not (match := _OPEN.search(text)):
        return None
    typed, shortcodes = match[1].lower(), _shortcodes()
    names = [name for name in shortcodes if name.startswith(typed) or f"_{typed}" in name]
    names.sort(key=lambda name: (not name.startswith(typed), len(name), name))
    best = {shortcodes[name]: name for name in reversed(names)}
    names = [name for name in names if best[shortcodes[name]] == name][:_MOST_ITEMS]
    return Offer(match.start(), [Item(shortcodes[n], f"{shortcodes[n]} :{n}:") for n in names])


@cache
def _shortcodes() -> dict[str, str]:
    """Unicode's names, and the shorter ones that GitHub and Slack users know."""
    from emoji import EMOJI_DATA, STATUS

    whole = {
        e: data for e, data in EMOJI_DATA.items() if data["status"] <= STATUS["fully_qualified"]
    }
    names = {data["en"].strip(":").lower(): e for e, data in whole.items()}
    aliases = {a.strip(":").lower(): e for e, data in whole.items() for a in data.get("alias", ())}
    return {name: e for name, e in (names | aliases).items() if "skin_tone" not in name}
