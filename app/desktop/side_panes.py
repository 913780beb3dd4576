"""The panes that can stand beside a session, by label. Each is imported when it is first opened."""

from collections.abc import Callable
from typing import NamedTuple

from roost.widgets.pane import SidePane

CHANGES = "Changes"


class Side(NamedTuple):
    jump_key: str
    make: Callable[[], SidePane]


def _changes() -> SidePane:
    from roost.widgets.changes.pane import ChangesPane

    return ChangesPane()


SIDE_PANES = {CHANGES: Side("c", _changes)}


def jump_keys() -> dict[str, str]:
    """The label of the pane that each key opens in jump mode."""
    return {side.jump_key: label for label, side in SIDE_PANES.items()}
