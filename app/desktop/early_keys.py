import time

from textual import events
from textual.screen import Screen


class EarlyKeys:
    """What is typed before there is a prompt, kept for when there is one."""

    def __init__(self) -> None:
        self.events: list[events.Key | events.Paste] = []
        self.last_key = 0.0

    @property
    def has_text(self) -> bool:
        return bool(self.events)

    def take_focus(self, screen: Screen[object]) -> None:
        screen.set_focus(None)

    def take_key(self, key: events.Key | events.Paste) -> None:
        self.events.append(key.copy() if isinstance(key, events.Key) else key)
        self.last_key = time.monotonic()

    def release(self) -> list[events.Key | events.Paste]:
        held, self.events = self.events, []
        return held
