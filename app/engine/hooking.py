"""How any part of the engine fires a hook. `features/hooks` does the work."""

from collections.abc import Callable
from typing import Any, Protocol

from roost.app.extensions.hooks.outcome import Outcome


class Hooking(Protocol):
    def wants(self, event: str) -> bool:
        """Whether any hook is set for the event."""

    async def fire(
        self, event: str, applies: Callable[[str], bool] | None = None, /, **fields: Any
    ) -> Outcome:
        """Run the hooks that match, and tell the user what they say. `applies` judges an `if`."""

    def notify(self, event: str, /, **fields: Any) -> None:
        """Fire an event that hooks cannot decide, and do not wait."""

    def pass_on(self, outcome: Outcome) -> None:
        """Give the model the hooks' context with its next request."""
