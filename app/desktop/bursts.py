"""Telling a ← that a person pressed from one inside text that a script or a bare paste sent."""

import asyncio

from textual import events

# Keys that came in one read are microseconds apart. Nobody's fingers come near this.
_BURST_SECONDS = 0.004


class Bursts:
    def __init__(self) -> None:
        self.handling = 0.0
        """When the key that is now being handled arrived."""
        self._last_text = self._last_other = 0.0
        self._scripted: set[float] = set()

    def note(self, key: events.Key) -> None:
        """Call as each key arrives, which may be well before it is handled."""
        if key.is_printable or key.key == "enter":
            self._last_text = key.time
        else:
            self._last_other = key.time
        if abs(self._last_text - self._last_other) < _BURST_SECONDS:
            self._scripted.add(self._last_other)

    async def is_scripted(self) -> bool:
        await asyncio.sleep(_BURST_SECONDS)
        self._scripted = {time for time in self._scripted if time >= self.handling}
        return self.handling in self._scripted
