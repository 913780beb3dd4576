"""Which key does what: the tables' defaults, under the user's changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roost.keymaps.spelling import Chord, parse_chord
from roost.keymaps.table import Keymap


class Binding(NamedTuple):
    context: str
    chord: Chord
    action: str | None
    """None unbinds the chord."""
    is_custom: bool = False


class Match(NamedTuple):
    actions: tuple[str, ...]
    """To try in order, until one accepts."""
    continues: bool
    """Whether the keys so far start a longer chord."""


class Bindings:
    def __init__(self, keymaps: Sequence[Keymap]) -> None:
        self.defaults = [
            Binding(keymap.context, parse_chord(keys), action.name)
            for keymap in keymaps
            for action in keymap.actions
            for keys in filter(None, action.keys.split(", "))
        ]
        self.customise(())

    def customise(self, changes: Iterable[Binding]) -> None:
        """Start again from the defaults. Of two changes to one chord, the later counts."""
        changed = {(change.context, change.chord): change for change in changes}
        kept = [entry for entry in self.defaults if (entry.context, entry.chord) not in changed]
        self._by_first_key: dict[str, list[Binding]] = {}
        self._by_action: dict[str, list[Binding]] = {}
        for entry in (*changed.values(), *kept):
            if entry.action:
                self._by_first_key.setdefault(entry.chord[0], []).append(entry)
                self._by_action.setdefault(entry.action, []).append(entry)

    def starts_any(self, key: str) -> bool:
        return key in self._by_first_key

    def match(self, contexts: Sequence[str], typed: Chord) -> Match:
        """What the keys typed so far mean. Earlier contexts come first."""
        found = [
            entry
            for context in contexts
            for entry in self._by_first_key.get(typed[0], ())
            if entry.context == context and entry.chord[: len(typed)] == typed
        ]
        continues = any(entry.chord != typed for entry in found)
        # A chord keeps its prefix, unless the tables themselves give the prefix a job here.
        if continues and any(entry.is_custom for entry in found):
            return Match((), continues)
        return Match(tuple(e.action for e in found if e.chord == typed and e.action), continues)

    def keys_for(self, action: str, context: str | None = None) -> list[str]:
        """The user's own keys come first."""
        chords = (
            " ".join(entry.chord)
            for entry in self._by_action.get(action, ())
            if entry.is_custom or context in (None, entry.context)
        )
        return list(dict.fromkeys(chords))
