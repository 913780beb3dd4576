"""The transcript viewer: everything unfolded, with a pager's keys and a search."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from textual import events

from roost.app.client.session import SessionClient
from roost.app.client.transcript import Said
from roost.app.client.transcript_text import TextSearch, as_text, edit_transcript
from roost.app.protocol.text import counted
from roost.widgets.line_widget import LineWidget
from roost.widgets.pane import Pane
from roost.widgets.query_keys import edited, edits_query
from roost.widgets.render.parts import Span
from roost.widgets.transcript import TranscriptView
from roost.widgets.viewport import Place

_ROWS_ABOVE_MATCH = 3


class Viewer(LineWidget, can_focus=True):
    """It is the one line below the transcript, and it has the keys while it is open."""

    key_contexts = ("Transcript",)

    def __init__(self, pane: Pane, session: SessionClient, transcript: TranscriptView) -> None:
        super().__init__()
        self.is_open = False
        self._pane = pane
        self._session = session
        self._transcript = transcript
        self._view = transcript.view
        self._forget_search()

    def toggle(self) -> None:
        self.is_open ^= True
        self._forget_search()
        self._transcript.unfold_all(self.is_open)
        self._pane.set_class(self.is_open, "-viewing")
        self._pane.give_up_keys()
        self._pane.take_keys()
        self._draw()

    def _forget_search(self) -> None:
        self._search = TextSearch()
        self._counts: dict[int, int] = {}
        self._is_typing = False
        self._origin: Place | None = None
        self._match: Place | None = None
        self._query = ""

    def _draw(self) -> None:
        self._view.highlight(self._query, self._match)
        left: tuple[Span, ...] = (
            ("Transcript", "accent bold"),
            ("  everything is unfolded", "muted"),
        )
        right: tuple[Span, ...] = ()
        if self._is_typing or self._query:
            cursor = (" " if self._is_typing else "", "text reverse")
            left = (("/", "accent bold"), (self._query, "text"), cursor)
        if total := sum(self._counts.values()):
            right = ((counted(total, "match", "matches"), "muted"),)
        elif self._query:
            right = (("no match", "warning"),)
        self.show(left, right)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return self._is_typing and edits_query(key, character)

    def on_key(self, event: events.Key) -> None:
        if self.check_consume_key(event.key, event.character):
            self._look_for(edited(self._query, event))

    def on_paste(self, event: events.Paste) -> None:
        if self._is_typing:
            self._look_for(self._query + " ".join(event.text[:200].split()))

    def _look_for(self, query: str) -> None:
        self._query, self._match = query, None
        self._view.scroll_to_place(self._origin)
        self._step(1)

    def _step(self, direction: int) -> None:
        """Go to the next row with a match, wrapping round at either end."""
        self._counts = self._search.counts(self._session.transcript, self._query)
        top = self._view.first_shown or self._view.viewport.start
        here = self._match or top._replace(row=top.row - 1)
        is_here = here.section in self._counts
        self._match = self._next_row(here, direction) if is_here else None
        if self._counts and not self._match:
            sections = [*self._counts][::direction]
            section = next((s for s in sections if (s - here.section) * direction > 0), sections[0])
            edge = Place(section, 0, -1) if direction > 0 else Place(section, sys.maxsize)
            # A match that wraps, or that is in markup, is known only by its entry.
            self._match = self._next_row(edge, direction) or Place(section)
        if self._match:
            self._view.reveal(self._match, _ROWS_ABOVE_MATCH)
        self._draw()

    def _next_row(self, after: Place, direction: int) -> Place | None:
        """With a match, in the same entry."""
        viewport, query = self._view.viewport, self._query.lower()
        rows = (
            viewport.forwards(after._replace(row=after.row + 1))
            if direction > 0
            else viewport.backwards(after)
        )
        rows = takewhile(lambda row: row[0].section == after.section, rows)
        return next((place for place, drawn in rows if query in drawn.text.lower()), None)

    def action_transcript_search(self) -> None:
        async def search_older_too() -> None:
            await self._session.load_everything()
            if self._query:
                self._look_for(self._query)

        self._is_typing, self._origin = True, self._view.viewport.top
        self._look_for("")
        if self._session.transcript.older:
            self._pane.act(search_older_too())

    def action_transcript_accept_search(self) -> None:
        self._is_typing = False
        self._draw()

    def action_transcript_next_match(self) -> None:
        self._step(1)

    def action_transcript_previous_match(self) -> None:
        self._step(-1)

    def action_transcript_exit(self) -> None:
        if self._view.selection:
            self._view.copy_selection()
            self._view.clear_selection()
        elif self._is_typing:
            self._is_typing = False
            self._look_for("")
        else:
            self.toggle()

    def _prompts(self) -> Iterator[Place]:
        transcript = self._session.transcript
        entries = enumerate(transcript, transcript.first)
        return (Place(index) for index, entry in entries if isinstance(entry, Said))

    def action_transcript_next_prompt(self) -> None:
        top = self._view.first_shown or self._view.viewport.start
        self._view.scroll_to_place(next((place for place in self._prompts() if place > top), None))
        self._view.scroll_by(0)

    def action_transcript_previous_prompt(self) -> None:
        top = self._view.first_shown or self._view.viewport.start
        earlier = [place for place in self._prompts() if place < top]
        self._view.scroll_to_place(earlier[-1] if earlier else self._view.viewport.start)

    def action_transcript_print(self) -> None:
        async def print_it() -> None:
            await self._session.load_everything()
            text = as_text(self._session.transcript).encode(errors="replace")
            # Textual still has `sys.stdout`, and takes the terminal back only after a clean exit.
            with self.app.suspend(), suppress(OSError), open("/dev/tty", "r+b", 0) as terminal:
                terminal.write(text + b"\nPress enter to go back. ")
                terminal.readline()

        self._pane.act(print_it())

    def action_transcript_edit(self) -> None:
        self._pane.act(edit_transcript(self._session))
