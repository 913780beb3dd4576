from typing import Protocol, runtime_checkable

from roost.app.protocol.topics.fleet import Row


@runtime_checkable
class HasPanes(Protocol):
    """A front end with room for more than lists and dialogs. Commands do without it elsewhere."""

    async def show_changes(self, row: Row, *, only_new: bool = False) -> None: ...

    async def compare_attempts(self, row: Row | None) -> None: ...
