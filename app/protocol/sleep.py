from msgspec import Struct


class Sleep(Struct, frozen=True):
    """What a screen shows of a session's schedules."""

    due: float | None
    runs: int
    is_recurring: bool
    has_loop: bool
