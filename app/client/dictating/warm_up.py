"""The presses of the talk key that come before anyone can know whether it is being held."""

import asyncio
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from roost.app.client.composing.draft import Draft


class Mark(NamedTuple):
    """How things stood before a press."""

    place: object
    text: str
    cursor: int
    anchor: int | None
    steps: int


class WarmUp:
    def __init__(self, draft: "Draft") -> None:
        self._draft = draft
        self._marks: list[Mark] = []
        self._place: object = None
        self.withheld = 0
        """Presses that are typed only if this turns out not to be a hold."""
        self.is_over = asyncio.Event()
        self.is_over.set()

    def mark(self, place: object, presses: int) -> None:
        """A hold begins where the last `presses` did. Any before them were taps."""
        draft = self._draft
        mark = Mark(place, draft.text, draft.cursor, draft.anchor, draft.steps)
        self._marks.append(mark)
        self._place = self._marks[-presses:][0].place
        self.is_over.clear()

    def take_back(self, place: object) -> object:
        """Undo what the presses typed here, and give the place where they began."""
        if mark := next((mark for mark in self._marks if mark.place == place), None):
            self._restore(mark)
        began = self._place if self._marks else place
        self.end()
        return began

    def end(self) -> None:
        self.withheld, self._marks = 0, []
        self.is_over.set()

    def _restore(self, mark: Mark) -> None:
        draft = self._draft
        start, end = sorted((mark.cursor, mark.cursor if mark.anchor is None else mark.anchor))
        typed = draft.text[start : draft.cursor]
        is_only_typed = (
            len({*typed}) == 1 and draft.text == mark.text[:start] + typed + mark.text[end:]
        )
        # Anything else that has changed the draft meanwhile is not ours to undo.
        if draft.text == mark.text or is_only_typed:
            draft.merge_steps(mark.steps)
            if draft.steps > mark.steps and draft.text != mark.text:
                draft.undo()
            draft.splice(0, len(draft.text), mark.text)
            draft.cursor, draft.anchor = mark.cursor, mark.anchor
