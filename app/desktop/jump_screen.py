"""Jump mode: the screen dims, and each pane gets a letter that goes there."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Label

from roost.app.desktop.deck import Deck
from roost.app.desktop.layout import Slot
from roost.app.desktop.side_panes import jump_keys
from roost.keymaps.actions import key_for
from roost.widgets.hints import hint_rows

# Fixed, and in the order of the keys under the left hand.
SLOT_KEYS: dict[str, Slot] = {"a": "list", "s": "main", "d": "side"}
ACTION_KEYS = {
    "z": ("pane:zoom", "zoom"),
    "=": ("pane:wider", "wider"),
    "-": ("pane:narrower", "narrower"),
    "x": ("pane:closeSide", "close side"),
}
_NAMES: dict[Slot, str] = {"list": "agents", "main": "session", "side": "side"}


class JumpScreen(ModalScreen[str], inherit_bindings=False):
    """Its result is the character that was pressed."""

    def __init__(self, deck: Deck) -> None:
        super().__init__()
        self._deck = deck

    def compose(self) -> ComposeResult:
        deck, offers = self._deck, []
        for key, slot in SLOT_KEYS.items():
            if slot in deck.widths and slot in deck.panes:
                label = Label(Content.assemble((key, "bold"), f" {_NAMES[slot]}"), classes="target")
                x, y = deck.panes[slot].region.center
                label.styles.offset = (int(x) - 6, int(y) - 1)
                yield label
            elif slot in deck.panes or slot == "list":
                offers.append((key, _NAMES[slot]))
        offers += ((key, label.lower()) for key, label in jump_keys().items())
        offers += ((key, verb) for key, (_, verb) in ACTION_KEYS.items())
        offers.append((key_for("agents:back"), "cancel"))
        hints = (Content.assemble((key, "$roost-text"), f" {verb}") for key, verb in offers)
        yield Label(hint_rows(hints, self.app.size.width - 2), classes="offers")

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if self.is_active:
            self.dismiss(event.character or "")

    def on_click(self) -> None:
        if self.is_active:
            self.dismiss("")
