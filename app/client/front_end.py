from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from roost.app.client.picker import Picked, Picker
from roost.app.client.preferences import Preferences
from roost.app.client.terminal import Terminal
from roost.app.protocol.dialogs import Answer, Dialog

if TYPE_CHECKING:
    from roost.app.client.session import SessionClient


class FrontEnd(Protocol):
    """What shared client code needs from whichever screen it runs under."""

    preferences: Preferences
    terminal: Terminal
    event_time: float
    """When the key now being acted on was typed, by the monotonic clock. It may have waited."""

    async def ask(self, dialog: Dialog) -> Answer: ...

    async def pick(self, picker: Picker) -> Picked: ...

    async def copy(self, text: str) -> str:
        """Gives a sentence that says where it went."""

    async def edit_file(self, path: Path) -> None:
        """Lend the terminal to the user's editor until it ends."""

    async def show(
        self, session: "SessionClient", instead_of: str, on_replaced: Callable[[], None]
    ) -> None:
        """Put an open session in place of another, which is let go of but not ended.

        A user who has gone elsewhere meanwhile stays there.
        """

    async def detach(self, *, to_list: bool = False) -> None:
        """Let the current session go on, and return to where the user came to it from."""

    async def quit(self) -> None:
        """A foreground session ends. The others go on."""
