"""The panes, side by side. Those out of sight stay mounted, with their drafts and places."""

from asyncio import CancelledError
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace
from textual.widget import Widget

from roost.app.desktop.layout import SLOTS, THREE_PANES, Layout, Slot
from roost.widgets.pane import Pane
from roost.widgets.theming import PAINTS_BLANKS_ITSELF


class Deck(Widget):
    BLANK = PAINTS_BLANKS_ITSELF

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.arrangement = Layout.load(file)
        self.on_keys_moved: Callable[[Pane], None] = lambda pane: None
        self.beside_list: Slot = "main"
        """Which of the others to show with the list, when there is room for only one."""
        self._file = file
        self.panes: dict[Slot, Pane] = {}
        self.slot: Slot = "main"
        """The one with the keys."""
        self.widths: dict[Slot, int] = {}
        self.is_zoomed = False
        self.wants_list = False
        """Show the list even when it does not have the keys."""
        self.current: Pane | None = None

    async def add(self, pane: Pane) -> None:
        if not self.is_attached:
            raise CancelledError  # The user quit while the pane was loading.
        pane.display = False
        await self.mount(pane)

    async def discard(self, pane: Pane) -> None:
        if slot := self.slot_of(pane):
            self.put(slot, None)
        await pane.remove()

    def slot_of(self, pane: Pane) -> Slot | None:
        return next((slot for slot, placed in self.panes.items() if placed is pane), None)

    def put(self, slot: Slot, pane: Pane | None, *, focus: bool = False) -> None:
        self.panes = {s: p for s, p in self.panes.items() if s != slot and p is not pane}
        if pane:
            self.panes[slot] = pane
        if focus or self.current:
            self.go_to(slot if focus else self.slot)
        else:
            # The pane that is to have the keys is still opening.
            self.lay_out()

    def go_to(self, slot: Slot) -> None:
        self.slot = next((s for s in (slot, "main", *SLOTS) if s in self.panes), slot)
        self.lay_out()

    def remember(self, **changes: object) -> None:
        if (changed := replace(self.arrangement, **changes)) != self.arrangement:
            self.arrangement = changed
            self._save()

    def widen(self, steps: int) -> None:
        self.arrangement.widen(self.slot, steps, self.widths)
        self._save()
        self.lay_out()

    def _save(self) -> None:
        # A full disk must not stop the panes from moving.
        with suppress(OSError):
            self.arrangement.save(self._file)

    def on_resize(self) -> None:
        self.lay_out()

    def lay_out(self) -> None:
        filled = [slot for slot in self.panes if slot != "list" or self.wants_list]
        if self.slot == "list" and self.beside_list in filled and self.app.size.width < THREE_PANES:
            filled = [self.beside_list]
        self.widths = self.arrangement.widths(
            self.app.size.width, filled, self.slot, is_zoomed=self.is_zoomed
        )
        shown = {self.panes[s]: width for s, width in self.widths.items() if s in self.panes}
        for pane in self.children:
            if isinstance(pane, Pane):
                _show(pane, shown.get(pane))
        if list(shown) != [pane for pane in self.children if pane in shown]:
            order = {id(pane): place for place, pane in enumerate(shown)}
            self.sort_children(key=lambda pane: order.get(id(pane), len(order)))
        self._hand_keys_to(self.panes.get(self.slot))

    def _hand_keys_to(self, pane: Pane | None) -> None:
        previous, self.current = self.current, pane
        if previous is pane:
            return
        if previous:
            previous.is_current = False
            previous.give_up_keys()
            _mark(previous)
        if pane:
            pane.is_current = True
            pane.take_keys()
            _mark(pane)
            self.on_keys_moved(pane)
            pane.announce()


def _show(pane: Pane, width: int | None) -> None:
    if width:
        pane.styles.width = width
    if pane.display != bool(width):
        pane.display = bool(width)
        (pane.appear if width else pane.disappear)()


def _mark(pane: Pane) -> None:
    # Only the pane's own rules depend on this class, so spare its descendants a restyling.
    pane.set_class(pane.is_current, "-current", update=False)
    pane.app.stylesheet.update_nodes([pane])
