"""Keeping a dialog that nobody asked for from taking keys that were meant for the prompt."""

import time
from typing import TYPE_CHECKING, Protocol, cast

from textual import events
from textual.dom import DOMNode
from textual.screen import Screen
from textual.timer import Timer

if TYPE_CHECKING:
    from roost.widgets.dialog import DialogView

_PAUSE_SECONDS = 0.6
# Someone with half a sentence written is more likely to be thinking than finished.
_PAUSE_SECONDS_IN_DRAFT = 1.5


class Draft(Protocol):
    """Where keys go while a dialog may not have them."""

    @property
    def last_key(self) -> float:
        """When one last arrived, by the monotonic clock."""

    @property
    def has_text(self) -> bool: ...

    def take_focus(self, screen: Screen[object]) -> None: ...

    def take_key(self, key: events.Key) -> None: ...


class _Handling(Protocol):
    event_time: float

    @property
    def has_keys_waiting(self) -> bool: ...


def key_arrival(node: DOMNode) -> float:
    """When the key now being acted on was typed. At start-up, that may be long ago."""
    return cast(_Handling, node.app).event_time


class AnswerGuard:
    """The dialog takes keys only once it has been seen, and all that was typed is dealt with."""

    def __init__(self, view: "DialogView", draft: Draft, seconds_to_see: float) -> None:
        self._view = view
        self._draft = draft
        self._seconds_to_see = seconds_to_see
        self._timer: Timer | None = None
        view.disabled = True
        view.pass_key_on = self._resume_typing

    def disarm(self, *, moves_focus: bool = True) -> None:
        if self._timer:
            self._timer.stop()
        if moves_focus:
            self._draft.take_focus(self._view.screen)
        self._view.disabled = True

    def arm_soon(self) -> None:
        """Call once the dialog has been drawn."""
        self._check_in(self._seconds_to_see)

    def _resume_typing(self, key: events.Key) -> None:
        self.disarm()
        self._draft.take_key(key)
        self.arm_soon()

    def _check_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self._view.screen.set_timer(seconds, self._arm_if_typing_has_paused)

    def _arm_if_typing_has_paused(self) -> None:
        draft, view = self._draft, self._view
        pause = _PAUSE_SECONDS_IN_DRAFT if draft.has_text else _PAUSE_SECONDS
        if not view.is_attached:
            return
        if (remaining := draft.last_key + pause - time.monotonic()) > 0:
            if draft.has_text:
                view.wait_for_pause()
            self._check_in(remaining)
        elif cast(_Handling, view.app).has_keys_waiting:
            self._check_in(_PAUSE_SECONDS)
        else:
            view.arm(is_wary=draft.has_text)
