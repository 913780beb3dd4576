"""Keeping the colour of each open pull request fresh, while somebody is looking."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from roost.app.config.launch import Launch
from roost.app.fleet.pulls.forges import look_up
from roost.app.fleet.roster import Roster
from roost.app.protocol.topics.fleet import PullState, Row

_SHORTEST_WAIT_SECONDS = 50
_LONGEST_WAIT_SECONDS = 1800


class PullStates:
    def __init__(self, roster: Roster, launch_of: Callable[[Row], Launch | None]) -> None:
        self._roster = roster
        self._launch_of = launch_of
        self._changed: dict[str, float] = {}
        self._asked: dict[str, float] = {}

    def note(self, url: str, state: PullState) -> None:
        self._changed[url] = self._asked[url] = time.monotonic()
        for row in self._roster:
            if any(pull.url == url for pull in row.pulls):
                pulls = (replace(p, state=state) if p.url == url else p for p in row.pulls)
                self._roster.update(row.id, pulls=tuple(pulls))

    async def refresh(self) -> None:
        """One at a time, and less often the longer one has stayed as it is."""
        for row in self._roster:
            for pull in row.pulls:
                launch = self._launch_of(row)
                if self._roster.watchers and launch and pull.is_open and self._is_due(pull.url):
                    self._asked[pull.url] = time.monotonic()
                    found = await look_up(pull.url, launch.env)
                    if found and found.state != pull.state:
                        self.note(pull.url, found.state)

    def _is_due(self, url: str) -> bool:
        now = time.monotonic()
        steady = now - self._changed.setdefault(url, now)
        wait = min(max(steady / 4, _SHORTEST_WAIT_SECONDS), _LONGEST_WAIT_SECONDS)
        return url not in self._asked or now - self._asked[url] >= wait
