"""The commands that print mode has too. They ask nothing, and need no event loop."""

from typing import Protocol, TypeVar

from roost.app.config.launch import Launch
from roost.app.protocol.dialogs import Body
from roost.app.protocol.events import Status
from roost.app.protocol.records import Level
from roost.app.protocol.requests import Request

T = TypeVar("T")


class AnySession(Protocol):
    """A screen's session, or print mode's."""

    @property
    def id(self) -> str: ...

    @property
    def launch(self) -> Launch: ...

    @property
    def status(self) -> Status: ...

    async def request(self, request: Request[T]) -> T: ...

    def note(self, level: Level, text: str) -> None: ...

    async def tell(self, title: str, *body: Body) -> None:
        """For more than a note can hold."""

    async def go_on_in(self, making: Request[str]) -> "AnySession":
        """Switch to the conversation whose log this request makes."""
