"""Giving back the memory of closed panes and dialogs, which caches and cycles hold for hours."""

import gc
from functools import partial

from textual._styles_cache import StylesCache

from roost.app.client.composing.rows import forget_wrapping

_PANES_AT_A_TIME = 4

# It ignores its first argument, but as a key of its cache that keeps 1,024 widgets' lines alive.
StylesCache.get_inner_outer = staticmethod(partial(StylesCache.get_inner_outer, None))  # type: ignore[assignment]


class Reclaimer:
    def __init__(self) -> None:
        self._closed = 0

    def pane_closed(self) -> None:
        self._closed += 1
        if self._closed % _PANES_AT_A_TIME == 0:
            forget_wrapping()  # Its keys hold on to a prompt's session.
            gc.collect()
