"""The menu under the prompt, and the shape of the sources that fill it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from roost.app.config.errors import RoostError


class Item(NamedTuple):
    text: str
    """What replaces the word. End it with a space unless there is more to complete."""
    label: str
    detail: str = ""
    is_whole: bool = False
    """It makes a whole command, so Enter both takes and sends it."""


class Offer(NamedTuple):
    start: int
    """Where the word begins in the text that the source was given."""
    items: Sequence[Item]
    is_preselected: bool = True


Source = Callable[[str], Offer | Awaitable[Offer | None] | None]
"""Given the text before the cursor. Sources that complete the same word share the menu."""
_Answers = asyncio.Future[list[Offer | BaseException | None]]


class Menu:
    def __init__(self, on_arrival: Callable[[], None]) -> None:
        self.items: list[Item] = []
        self.start = 0
        self.selected: int | None = None
        self.then: Callable[[], object] | None = None
        """What a key that came ahead of the items wants done with them."""
        self._offset = 0
        self._on_arrival = on_arrival
        self._arriving: _Answers | None = None

    @property
    def is_waiting(self) -> bool:
        """A slow source has yet to answer, so the items may be for an earlier word."""
        return self._arriving is not None

    @property
    def chosen(self) -> Item | None:
        return None if self.selected is None else self.items[self.selected]

    def step(self, direction: int) -> None:
        first = 0 if direction > 0 else -1
        place = first if self.selected is None else self.selected + direction
        self.selected = place % len(self.items)

    def ask(self, sources: Sequence[Source], text: str, offset: int) -> None:
        """`text` starts at `offset` in the draft."""
        self._stop_waiting()
        self._offset = offset
        answers = [answer for source in sources if (answer := source(text))]
        offers = [answer for answer in answers if isinstance(answer, Offer)]
        if slow := [answer for answer in answers if not isinstance(answer, Offer)]:
            self._arriving = asyncio.gather(*slow, return_exceptions=True)
            self._arriving.add_done_callback(partial(self._take_in, offers))
        # Keeping the last items until the new ones come spares the eye a flicker.
        if not slow or any(offer.items for offer in offers):
            self._show(offers)

    def close(self) -> None:
        self._stop_waiting()
        self._show([])

    def _stop_waiting(self) -> None:
        if self._arriving:
            self._arriving.cancel()
        self._arriving = self.then = None

    def _take_in(self, offers: list[Offer], arrived: _Answers) -> None:
        if arrived is not self._arriving:
            if not arrived.cancelled():
                arrived.exception()  # Taking it keeps asyncio from logging the cancellation.
            return
        for answer in arrived.result():
            if isinstance(answer, Offer):
                offers.append(answer)
            elif isinstance(answer, Exception) and not isinstance(answer, (RoostError, OSError)):
                raise answer
        self._arriving = None
        self._show(offers)
        then, self.then = self.then, None
        (then if then and self.items else self._on_arrival)()

    def _show(self, offers: list[Offer]) -> None:
        offers = [offer for offer in offers if offer.items]
        self.start = self._offset + (offers[0].start if offers else 0)
        self.items = [item for o in offers if o.start == offers[0].start for item in o.items]
        self.selected = 0 if offers and offers[0].is_preselected else None
