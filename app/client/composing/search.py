"""Ctrl+R. The newest matches come at once, and older ones fill in between keys."""

import asyncio
import time
from collections.abc import Callable, Iterator
from itertools import chain

from roost.app.client.composing.draft import Query
from roost.app.client.composing.history import Block, Entry, History

_MOST_MATCHES = 100
_SLICE_SECONDS = 0.005
_DRAWING_SECONDS = 0.03
_SCOPES = ("this session", "this project", "all projects")


class Search:
    def __init__(self, history: History, on_progress: Callable[[], None]) -> None:
        self.query = Query()
        self.scope = "all projects"
        self.matches: list[Entry] = []
        self.selected = 0
        self.is_loading = False
        self._history = history
        self._on_progress = on_progress
        self._read: list[Block] = []
        self._unread = history.blocks()
        self._wanted: tuple[str, str] | None = None
        self._scan: Iterator[float] = iter(())
        self._next_slice: asyncio.Handle | None = None

    @property
    def chosen(self) -> Entry | None:
        return self.matches[self.selected] if self.matches else None

    def step(self, direction: int) -> None:
        self.selected = max(0, min(self.selected + direction, len(self.matches) - 1))

    def cycle_scope(self) -> None:
        scopes = _SCOPES if self._history.session else _SCOPES[1:]
        self.scope = scopes[(scopes.index(self.scope) + 1) % len(scopes)]

    def refresh(self) -> None:
        if (wanted := (self.query.text.casefold(), self.scope)) != self._wanted:
            self.close()
            self._wanted, self.matches, self.selected = wanted, [], 0
            self._scan = chain(self._scanning(*wanted), self._reading_ahead())
            self.is_loading = True
            self._scan_a_while()

    def close(self) -> None:
        if self._next_slice:
            self._next_slice.cancel()
        self._next_slice = None

    def _scan_a_while(self) -> None:
        deadline, before = time.monotonic() + _SLICE_SECONDS, (self.is_loading, len(self.matches))
        for pause in self._scan:
            if pause or time.monotonic() > deadline:
                loop = asyncio.get_running_loop()
                self._next_slice = loop.call_later(pause, self._scan_a_while)
                break
        if before != (self.is_loading, len(self.matches)):
            self._on_progress()

    def _reading_ahead(self) -> Iterator[float]:
        """While the user thinks of a word, get ready the blocks that the scan did not reach."""
        self.is_loading = False
        yield _DRAWING_SECONDS
        for block in self._blocks():
            _ = block.folded
            yield 0

    def _scanning(self, folded: str, scope: str) -> Iterator[float]:
        """After each block it gives the least time for which to pause."""
        session = self._history.session if scope == "this session" else ""
        project = self._history.project if scope == "this project" else ""
        seen = set()
        for block in self._blocks():
            for entry in _matches_in(block, folded, session, project):
                if (key := (entry.prompt, entry.attachments)) not in seen:
                    seen.add(key)
                    self.matches.append(entry)
                    if len(seen) == _MOST_MATCHES:
                        return
            yield 0

    def _blocks(self) -> Iterator[Block]:
        yield from self._read
        for block in self._unread:
            self._read.append(block)
            yield block


def _matches_in(block: Block, folded: str, session: str, project: str) -> Iterator[Entry]:
    """Most blocks are ruled out by their bytes, before any entry is decoded."""
    in_scope = not (session or project) or block.has_value(session or project)
    if not (in_scope and folded in block.folded):
        return
    for entry in block.entries():
        is_wanted = session in ("", entry.session) and project in ("", entry.project)
        if is_wanted and folded in entry.prompt.casefold():
            yield entry
