"""Telling a held key from typing. A terminal reports only presses, so a hold is its repeats."""

import asyncio
from collections.abc import Callable

FIRST_REPEAT_SECONDS = 0.7
RELEASE_SECONDS = 0.3
_REPEAT_SECONDS = 0.12
# Keys that arrive in one burst were typed ahead or pasted.
_BURST_SECONDS = 0.008
_REPEATS_TO_HOLD = 3
# After a stall of the loop, repeats that are already waiting must be read before a release counts.
_CATCH_UP_SECONDS = 0.02


class Hold:
    def __init__(self, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self.presses = 0
        """Since the key went down."""
        self.repeats = 0
        self.is_taken = False
        """The key has done its job, and does nothing more until it has been let go."""
        self._pressed_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_certain(self) -> bool:
        return self.repeats >= _REPEATS_TO_HOLD

    def press(self, at: float) -> None:
        """`at` is when the key arrived, which on a busy screen is well before it is handled."""
        gap, self._pressed_at = at - self._pressed_at, at
        if self.is_taken or not self.presses:
            self.presses += 1
        elif gap > _REPEAT_SECONDS and not self.repeats:
            # This may be the first repeat of the press before it; anything earlier was a tap.
            self.presses = 2
        else:
            self.presses += 1
            self.repeats += _BURST_SECONDS < gap <= _REPEAT_SECONDS
        is_repeating = self.repeats or (self.is_taken and self.presses > 1)
        seconds = RELEASE_SECONDS if is_repeating else FIRST_REPEAT_SECONDS
        self._after(seconds - _CATCH_UP_SECONDS, lambda: self._after(_CATCH_UP_SECONDS, self.end))

    def end(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._on_end()
        self.presses, self.repeats, self.is_taken = 0, 0, False

    def _after(self, seconds: float, act: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, act)
