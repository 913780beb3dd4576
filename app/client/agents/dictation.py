"""Dictation in the input under the list, where Space also opens and closes the peek panel."""

from typing import TYPE_CHECKING

from roost.app.client.dictating.dictation import Dictation
from roost.app.client.dictating.setup import talk_key
from roost.keymaps.actions import BINDINGS

if TYPE_CHECKING:
    from roost.app.client.agents.composer import ListComposer, Use


class ListDictation(Dictation):
    composer: "ListComposer"
    is_offered = True

    @property
    def is_on(self) -> bool:
        return super().is_on and self.place.purpose != "rename"

    @property
    def place(self) -> "Use":
        return self.composer.use

    @property
    def is_key_shared(self) -> bool:
        can_peek = self.place.purpose == "dispatch" and self.composer.has_row
        is_peek_key = talk_key() in BINDINGS.keys_for("agents:peek")
        return can_peek and is_peek_key and not self.composer.draft.text

    def return_to(self, place: "Use") -> None:
        if place != self.place:
            self.composer.view.perform("agents:peek")

    def set_aside(self, place: "Use", text: str) -> None:
        self.composer.add_for(place, text)
        where = "in that row's reply" if place.row else "as the new task"
        self.composer.view.flash(f"Your words are waiting {where}.")
