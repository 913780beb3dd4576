"""Keys that act only on a second press. Times are seconds by the monotonic clock."""

from typing import Literal

_WARY_SECONDS = 2
_DELIBERATE_SECONDS = 1
_OFFER_SECONDS = 3


class SecondPress:
    """Both presses must be aimed at the same thing, and come close together."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._target, self._since = "", 0.0

    def pending(self, now: float) -> str:
        """What a press would confirm, if anything."""
        return self._target if now - self._since <= self.seconds else ""

    def confirms(self, target: str, now: float) -> bool:
        is_second = self.pending(now) == target
        self.offer("" if is_second else target, now)
        return is_second

    def offer(self, target: str, now: float) -> None:
        self._target, self._since = target, now

    def cancel(self, now: float) -> bool:
        """False if nothing was pending."""
        was_pending, self._target = bool(self.pending(now)), ""
        return was_pending


class LeftArrowGuard:
    """Just after the prompt was emptied, a ← was probably meant for the cursor."""

    def __init__(self) -> None:
        self._asked: float | None = None

    def press(self, now: float, emptied_at: float) -> Literal["leave", "ask", "ignore"]:
        if self._asked is not None and self._asked >= emptied_at:
            # A held key repeats sooner than this, and must not count as the second press.
            if now - self._asked < _DELIBERATE_SECONDS:
                return "ignore"
            if now - self._asked < _OFFER_SECONDS:
                self._asked = None
                return "leave"
        if now - emptied_at < _WARY_SECONDS:
            self._asked = now
            return "ask"
        return "leave"
