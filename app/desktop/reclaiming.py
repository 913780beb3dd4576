"""Giving back the memory of closed panes, which caches and cycles would hold for hours."""

import gc

from textual._styles_cache import StylesCache

from roost.app.client.composing.rows import forget_wrapping

_PANES_AT_A_TIME = 4


class Reclaimer:
    def __init__(self) -> None:
        self._closed = 0

    def pane_closed(self) -> None:
        self._closed += 1
        if self._closed % _PANES_AT_A_TIME == 0:
            # The keys of both hold on to whoever asked: a widget's lines, a prompt's session.
            StylesCache.get_inner_outer.cache_clear()
            forget_wrapping()
            gc.collect()
