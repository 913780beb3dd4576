from collections.abc import Awaitable
from typing import Protocol


class View(Protocol):
    """What a composer needs of whatever shows it."""

    @property
    def has_focus(self) -> bool: ...

    def show_draft(self) -> None: ...

    def flash(self, text: str) -> None: ...

    def submit(self, text: str) -> None: ...

    def perform(self, action: str) -> None:
        """Do what the action's key would."""

    def run(self, work: Awaitable[object]) -> None:
        """Do it without holding up the keys, and report a failure."""
