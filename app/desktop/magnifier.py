"""Screen magnifiers follow the terminal's own cursor, which Textual hides."""

from typing import Any

from rich.control import Control
from textual.geometry import Offset
from textual.screen import Screen

from roost.widgets.agents.frame import AgentsFrame
from roost.widgets.dialog import DialogView
from roost.widgets.picker_list import PickerList


def cursor_sequence(screen: Screen[Any]) -> str:
    """What shows the cursor on the highlighted row, or else at the caret."""
    place = screen.outer_size.clamp_offset(_highlighted(screen) or screen.app.cursor_position)
    return f"{Control.move_to(*place)}{Control.show_cursor(True)}"


def _highlighted(screen: Screen[Any]) -> Offset | None:
    if isinstance(focused := screen.focused, (DialogView, PickerList)):
        return focused.highlighted
    if focused:
        for pane in focused.ancestors:
            if isinstance(pane, AgentsFrame) and not (pane.has_draft or pane.peeked):
                return pane.rows.highlighted
    return None
