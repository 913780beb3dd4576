"""The size at which a conversation is compacted, as people write it."""

import re

from roost.app.config.errors import RoostError

SMALLEST_WINDOW, LARGEST_WINDOW = 100_000, 1_000_000
_UNITS = {"k": 1_000, "m": 1_000_000}


def parse_window(text: str) -> int:
    """Takes `200000`, `200k`, `0.2M` or `200`. Gives 0 for `auto`."""
    if (word := text.strip().lower()) == "auto":
        return 0
    if match := re.fullmatch(r"(\d{1,9}(?:\.\d{1,6})?)([km]?)", word.replace(",", "")):
        count = float(match[1])
        tokens = round(count * _UNITS.get(match[2], 1_000 if count <= 1_000 else 1))
        if SMALLEST_WINDOW <= tokens <= LARGEST_WINDOW:
            return tokens
    raise RoostError(f"The window must be auto or from 100k to 1M tokens, not {text!r}.")
