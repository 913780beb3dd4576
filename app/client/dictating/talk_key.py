"""What keys mean to dictation. A front end offers every key to `intercept` before it acts on it."""

from typing import TYPE_CHECKING

from roost.app.client.dictating.holding import Hold
from roost.app.client.dictating.setup import talk_key
from roost.app.client.dictating.warm_up import WarmUp
from roost.keymaps.actions import BINDINGS

if TYPE_CHECKING:
    from roost.app.client.dictating.dictation import Dictation

WIDE_SPACE = "\u3000"
"""What an input method sends for the space bar."""


class TalkKey:
    def __init__(self, dictation: "Dictation") -> None:
        self._dictation, self._composer = dictation, dictation.composer
        self._hold = Hold(self._let_go)
        self.warm_up = WarmUp(self._composer.draft)
        self._character = ""
        self._must_be_held = False

    @property
    def is_down(self) -> bool:
        return self._hold.is_taken

    @property
    def is_warming_up(self) -> bool:
        return bool(self.warm_up.withheld)

    def intercept(self, key: str, character: str, at: float) -> bool:
        """Whether dictation has used the key, which is spelt as in the tables."""
        dictation = self._dictation
        if ("space" if character == WIDE_SPACE else key) == talk_key() and dictation.is_on:
            self._character = character if len(key) == 1 or character.isspace() else ""
            return self._press(at)
        # Another key ends the repeats, so the next press is a new one.
        if not (self.is_down and dictation.is_listening):
            self._hold.end()
        if not dictation.phase:
            return False
        if key in ("ctrl+c", *BINDINGS.keys_for("chat:cancel")):
            dictation.discard()
            return True
        if key in BINDINGS.keys_for("chat:submit"):
            return dictation.send_when_done()
        if (character and character.isprintable()) or not dictation.is_listening:
            dictation.hold_back()
        return False

    def close(self) -> None:
        self._hold.is_taken = False
        self._hold.end()

    def _press(self, at: float) -> bool:
        dictation, hold = self._dictation, self._hold
        if not hold.presses:
            self._must_be_held = dictation.is_key_shared
        hold.press(at)
        if hold.is_taken:
            return True
        is_tap = self._composer.settings.voice.mode == "tap" and not self._must_be_held
        is_free = not self._character or (is_tap and not self._composer.draft.text)
        if is_free or dictation.is_listening:
            hold.is_taken = True
            dictation.toggle()
            return True
        return not is_tap and self._warm_up()

    def _warm_up(self) -> bool:
        dictation, hold = self._dictation, self._hold
        if hold.is_certain:
            hold.is_taken = True
            place = self.warm_up.take_back(dictation.place)
            self._composer.settle(completes=False)
            dictation.return_to(place)
            dictation.start(place)
        elif hold.repeats:
            self.warm_up.withheld += 1
            dictation.show()
        else:
            self._type_withheld()
            self.warm_up.mark(dictation.place, hold.presses)
        return bool(hold.repeats)

    def _type_withheld(self) -> None:
        count, self.warm_up.withheld = self.warm_up.withheld, 0
        if count:
            self._composer.type(self._character * count)

    def _let_go(self) -> None:
        dictation, recording = self._dictation, self._dictation.recording
        self._type_withheld()
        self.warm_up.end()
        if not (self.is_down and recording and recording.is_held and dictation.is_listening):
            return
        if self._hold.presses > 1:
            dictation.stop()
        else:
            dictation.discard()
            advice = "If your system has key repeat off, use /voice tap."
            self._composer.warn(f"Hold {talk_key()} while you speak. {advice}")
