"""Following keys through the tables to their actions, on any front end."""

import time
from collections.abc import Awaitable, Callable, Sequence

from roost.keymaps.actions import BINDINGS
from roost.keymaps.spelling import Chord

_CHORD_SECONDS = 3


class ChordFollower:
    """Each method says whether the key has been used."""

    def __init__(
        self, contexts: Callable[[], Sequence[str]], perform: Callable[[str], Awaitable[bool]]
    ) -> None:
        self._contexts, self._perform = contexts, perform
        self._begun: Chord = ()
        self._deadline = 0.0

    async def go_on(self, key: str) -> bool:
        """Offer every key here first. One that does not fit the chord begun ends it."""
        begun, self._begun = self._begun, ()
        is_in_chord = bool(begun) and time.monotonic() < self._deadline
        return is_in_chord and (await self._follow((*begun, key)) or key == "esc")

    async def start(self, key: str) -> bool:
        return await self._follow((key,))

    async def _follow(self, typed: Chord) -> bool:
        match = BINDINGS.match(self._contexts(), typed)
        for action in match.actions:
            if await self._perform(action):
                return True
        if match.continues:
            self._begun, self._deadline = typed, time.monotonic() + _CHORD_SECONDS
        return match.continues
