"""What is worth telling someone who is not looking at a session."""

from collections.abc import Iterable
from typing import NamedTuple

from roost.app.client.agents.roster import Change
from roost.app.client.agents.words import Phrase
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row

_VERBS = {"blocked": "needs input", "done": "finished", "failed": "failed"}
_MOST_COUNTED = 99


class News(NamedTuple):
    row: Row
    headline: str


def news_in(changes: Iterable[Change]) -> list[News]:
    """Sessions that have just blocked, finished or failed."""
    return [
        News(after, f"{after.label} {_VERBS[after.state]}")
        for before, after in changes
        if before and after and after.state in _VERBS and after.state != before.state
        if after.state == "blocked" or (before.is_active and not after.will_repeat)
    ]


def waiting(rows: Iterable[Row]) -> int:
    return sum(row.state == "blocked" for row in rows)


def agents_hint(blocked: int, just_done: int) -> Phrase:
    """What follows the ← in a session's footer."""
    if blocked:
        label = f"{_MOST_COUNTED}+ agents" if blocked > _MOST_COUNTED else counted(blocked, "agent")
        return label, "warning"
    return (f"{just_done} done", "success") if just_done else ("for agents", "muted")


def window_title(blocked: int) -> str:
    return (f"{blocked} awaiting input · " if blocked else "") + "roost agents"
