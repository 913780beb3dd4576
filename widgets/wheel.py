"""How far one notch of the mouse wheel scrolls."""

from contextlib import suppress

from roost.app.config.settings import Settings

_USUAL_ROWS = 3.0
_MOST_ROWS = 20
_SPIN_SECONDS = 0.04
# Terminals that multiply notches themselves send them closer together than a hand can.
_BURST_SECONDS = 0.005
_MOST_GAIN = 3.0


class Wheel:
    def __init__(self) -> None:
        self._last = (0, 0.0)
        self._gain = 1.0
        self._owed = 0.0

    def rows(self, direction: int, time: float, settings: Settings) -> int:
        (was_going, when), self._last = self._last, (direction, time)
        is_spinning = was_going == direction and time - when < _SPIN_SECONDS
        if not (is_spinning and settings.values.wheel_scroll_acceleration_enabled):
            self._gain = 1
        elif time - when > _BURST_SECONDS:
            self._gain = min(self._gain + 0.25, _MOST_GAIN)
        whole, self._owed = divmod(self._owed + _speed(settings) * self._gain, 1)
        return int(whole) * direction


def _speed(settings: Settings) -> float:
    with suppress(ValueError):
        if (speed := float(settings.env.get("CLAUDE_CODE_SCROLL_SPEED", ""))) > 0:
            return min(speed, _MOST_ROWS)
    return _USUAL_ROWS
