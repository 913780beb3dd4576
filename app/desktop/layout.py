"""Which panes a terminal has room for, and how wide each is."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from roost.app.config.files import make_private_folder, replace_file

Slot = Literal["list", "main", "side"]
SLOTS: tuple[Slot, ...] = ("list", "main", "side")
TWO_PANES, THREE_PANES = 100, 170
_NARROWEST = 28
_STEP = 0.04


class Layout(Struct):
    """What the user has arranged. It is kept from one run to the next."""

    list_share: float | None = None
    """Of the terminal's width. Until the user sets it, it suits the terminal."""
    side_share: float = 0.5
    """Of what the list leaves."""
    side: str = ""
    """The name of the side pane that is open, or the id of the second session."""
    is_by_directory: bool = False

    @classmethod
    def load(cls, path: Path) -> "Layout":
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=cls)
        return cls()

    def save(self, path: Path) -> None:
        make_private_folder(path.parent)
        replace_file(path, msgspec.json.encode(self))

    def widths(
        self, width: int, filled: Collection[Slot], focus: Slot, *, is_zoomed: bool = False
    ) -> dict[Slot, int]:
        """The slots to show, from left to right. The focused one always is."""
        shown = [slot for slot in SLOTS if slot in filled or slot == focus]
        if is_zoomed or width < TWO_PANES or len(shown) == 1:
            return {focus: width}
        if len(shown) == len(SLOTS) and width < THREE_PANES:
            shown.remove("side" if focus == "list" else "list")
        widths: dict[Slot, int] = {}
        if "list" in shown:
            room = width - _NARROWEST * (len(shown) - 1)
            widths["list"] = _clamp(self._list_share(width) * width, room)
        rest = width - widths.get("list", 0)
        if "main" in shown and "side" in shown:
            widths["main"] = rest - _clamp(self.side_share * rest, rest - _NARROWEST)
        return widths | {shown[-1]: width - sum(widths.values())}

    def widen(self, slot: Slot, steps: int, widths: dict[Slot, int]) -> None:
        """Move the edge that a slot shares with its neighbour."""
        width = sum(widths.values())
        if "side" in widths and "main" in widths and slot != "list":
            share = widths["side"] / (widths["main"] + widths["side"])
            self.side_share = share + _STEP * (steps if slot == "side" else -steps)
        elif "list" in widths and len(widths) > 1:
            self.list_share = widths["list"] / width + _STEP * (steps if slot == "list" else -steps)

    def _list_share(self, width: int) -> float:
        return self.list_share or min(0.38, 58 / width)


def _clamp(width: float, room: int) -> int:
    return max(_NARROWEST, min(round(width), room))
