from typing import Protocol

from roost.app.protocol.dialogs import Answer, Dialog


class FrontEnd(Protocol):
    """What shared client code needs from whichever screen it runs under."""

    @property
    def theme(self) -> str: ...

    async def ask(self, dialog: Dialog) -> Answer: ...

    def use_theme(self, name: str) -> None: ...

    async def quit(self) -> None: ...
