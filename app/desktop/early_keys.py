import time

from textual import events
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from roost.app.desktop.early_echo import sketch

_AS_SENT = {"enter": "\r", "backspace": "\x7f", "ctrl+c": "\x03"}
_MOST_SKETCHED = 200


class EarlyKeys:
    """What is typed before there is a prompt, kept for when there is one."""

    def __init__(self, echo: Static) -> None:
        self._echo, self._sketch = echo, ""
        self.events: list[events.Key | events.Paste] = []
        self.last_key = 0.0

    @property
    def has_text(self) -> bool:
        return bool(self.events)

    def is_quit(self, event: events.Key | events.Paste) -> bool:
        """While there is a draft, Ctrl+C is for that, as it would be a moment later."""
        return isinstance(event, events.Key) and event.key == "ctrl+c" and not self._sketch

    def take_focus(self, screen: Screen[object]) -> None:
        screen.set_focus(None)

    def take_key(self, key: events.Key | events.Paste) -> None:
        self.events.append(key.copy() if isinstance(key, events.Key) else key)
        self.last_key = time.monotonic()
        typed = "".join(map(_as_sent, self.events[-_MOST_SKETCHED:]))
        self._sketch = sketch(typed, self._echo.app.size.width)
        self._echo.update(Content(self._sketch))

    def release(self) -> list[events.Key | events.Paste]:
        held, self.events, self._sketch = self.events, [], ""
        return held


def _as_sent(event: events.Key | events.Paste) -> str:
    if isinstance(event, events.Paste):
        return event.text
    typed = event.character if event.is_printable else None
    return _AS_SENT.get(event.key, typed or "")
