"""When a schedule is next due."""

import re
from datetime import datetime
from typing import NamedTuple

from roost.app.tools.errors import ToolError

LIFETIME_SECONDS = 7 * 86_400
FALLBACK_SECONDS = 20 * 60
_MOST_LATE, _MOST_EARLY = 1800, 90
_FIVE_FIELDS = re.compile(r"[\d*,/-]+(\s+[\d*,/-]+){4}")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_NUMBER = r"(\d{1,9}(?:\.\d+)?)"
_UNIT = r"(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)"
_LEADING = re.compile(rf"{_NUMBER}([smhd])(?:\s+|$)")
_TRAILING = re.compile(rf"(?:^|\s)every\s+(?:{_NUMBER}\s*|(?=\w{{3}})){_UNIT}\.?$", re.IGNORECASE)


class Cadence(NamedTuple):
    seconds: int
    cron: str
    words: str


# Other steps would leave a short gap at the end of each hour or day.
_CADENCES = (
    *(Cadence(n * 60, f"*/{n} * * * *", f"{n} min") for n in range(1, 60) if 60 % n == 0),
    *(Cadence(n * 3600, f"0 */{n} * * *", f"{n} h") for n in range(1, 24) if 24 % n == 0),
    *(Cadence(n * 86_400, f"0 0 */{n} * *", f"{n} d") for n in range(1, 8)),
)


def split_interval(text: str) -> tuple[Cadence | None, str]:
    """The cadence nearest to a leading `5m` or a trailing `every 2 hours`, and the other words."""
    if not (match := _LEADING.match(text) or _TRAILING.search(text)):
        return None, text
    seconds = float(match[1] or 1) * _SECONDS[match[2][0].lower()]
    if not 0 < seconds <= LIFETIME_SECONDS:
        raise ToolError("A loop's interval must be more than 0 and at most 7 days.")
    nearest = min(_CADENCES, key=lambda cadence: (abs(cadence.seconds - seconds), -cadence.seconds))
    return nearest, (text[: match.start()] + text[match.end() :]).strip()


def next_due(cron: str, id: str, now: datetime, *, is_recurring: bool) -> float:
    """Sessions would all wake on the hour, so each schedule has an offset, drawn from its id."""
    from cronsim import CronSim, CronSimError

    if not _FIVE_FIELDS.fullmatch(cron):
        raise ToolError("A cron expression is five numeric fields: minute hour day month weekday.")
    try:
        times = CronSim(cron, now)
        first, second = next(times), next(times)
    except CronSimError as error:
        raise ToolError(f"{cron!r} is not a valid cron expression: {error}.") from None
    except StopIteration:
        raise ToolError(f"{cron!r} matches no date.") from None
    share, due = int(id, 16) / (1 << 4 * len(id)), first.timestamp()
    if is_recurring:
        return due + share * min((second.timestamp() - due) / 2, _MOST_LATE)
    return due - share * _MOST_EARLY if first.minute % 30 == 0 else due
