"""The conversation."""

import time
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from textual.message import Message

import roost
from roost.app.client.labels import banner_folder
from roost.app.client.runs import Run, Runs
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Entry, Note, Reply, Said, Transcript
from roost.keymaps.actions import key_for
from roost.widgets.render.entries import entry_parts, version_of
from roost.widgets.render.parts import Gap, Line, Part
from roost.widgets.row_view import RowView, Scroller
from roost.widgets.viewport import Place


class _Conversation:
    """A transcript as a document, with a section for each entry and one above them."""

    def __init__(self, session: SessionClient) -> None:
        self.session = session
        self.follow(session.transcript)
        self.is_all_open = session.front_end.preferences.is_verbose
        self.opened: WeakKeyDictionary[Entry, bool] = WeakKeyDictionary()
        self._parts: WeakKeyDictionary[Entry, tuple[object, list[Part]]] = WeakKeyDictionary()

    def follow(self, transcript: Transcript) -> None:
        self.transcript, self._runs = transcript, Runs(transcript)
        self.opened_runs: set[Run] = set()

    def folded_run(self, section: int) -> Run | None:
        run = None if self.is_all_open else self._runs.around(section)
        if not run or run in self.opened_runs:
            return None
        # What the user has opened is not taken from under their eyes.
        is_read = any(is_open and self._runs.holds(run, e) for e, is_open in self.opened.items())
        return None if is_read else run

    @property
    def sections(self) -> range:
        return range(self.transcript.first - 1, self.transcript.end)

    def parts(self, section: int) -> Sequence[Part]:
        transcript = self.transcript
        if section < transcript.first:
            return (
                [Line((("Loading earlier messages…", "muted"),))]
                if transcript.older
                else self._masthead()
            )
        if run := self.folded_run(section):
            summary = Line((("▸ ", "muted"), (run.summary, "text")))
            return [Gap(), summary] if section == run.sections.start else []
        entry, previous = (
            transcript[section],
            transcript[section - 1] if section > transcript.first else None,
        )
        is_open = self.opened.get(entry, self.is_all_open or None)
        version = (version_of(entry), is_open, self.is_all_open, previous and version_of(previous))
        if entry not in self._parts or self._parts[entry][0] != version:
            self._parts[entry] = version, self._parts_of(entry, previous, is_open)
        return self._parts[entry][1]

    def _parts_of(self, entry: Entry, previous: Entry | None, is_open: bool | None) -> list[Part]:
        parts = list(entry_parts(entry, previous, is_open))
        if self.is_all_open and isinstance(entry, Reply) and entry.kind == "text" and entry.time:
            when = time.strftime("%d %b %H:%M", time.localtime(entry.time)).lstrip("0")
            parts.append(
                Line(((f"{when} · {entry.model.removeprefix('claude-')}", "muted italic"),))
            )
        return parts

    def _masthead(self) -> list[Part]:
        place = banner_folder(self.session.launch, self.session.status.directory)
        return [
            Gap(),
            Line(
                (
                    ("Roost", "accent bold"),
                    (f" {roost.__version__}{' in ' if place else ''}", "muted"),
                    (place, "text"),
                )
            ),
            Line(
                ((f"Describe a task. {key_for('app:help')} lists the keys and commands.", "muted"),)
            ),
        ]


class TranscriptView(Scroller):
    class RowClicked(Message):
        def __init__(self, row: str) -> None:
            super().__init__()
            self.row = row

    def __init__(self, session: SessionClient) -> None:
        self._document = _Conversation(session)
        self._seen_until = session.transcript.end
        super().__init__(self._document, inset=1)

    def count_unseen(self) -> int | None:
        """The messages since the user scrolled up. None while the view follows the end."""
        transcript = self._document.transcript
        if self.view.viewport.top is None:
            self._seen_until = transcript.end
            return None
        news = (transcript[n] for n in range(self._seen_until, transcript.end))
        return sum(isinstance(e, Said) or (isinstance(e, Reply) and e.kind == "text") for e in news)

    @property
    def needs_older(self) -> bool:
        """Whether the view is near the start of what has been loaded, and there is more."""
        transcript, top = self._document.transcript, self.view.first_shown
        return bool(transcript.older and top and top.section < transcript.first + 5)

    def sync(self) -> None:
        document = self._document
        if document.transcript is not document.session.transcript:
            # A session that has been loaded again is numbered anew, so count from the end.
            shift = _last_exchange(document.session.transcript) - _last_exchange(
                document.transcript
            )
            top = self.view.viewport.top
            document.follow(document.session.transcript)
            self.view.viewport.top = top and top._replace(section=top.section + shift)
            self.view.selection, self._seen_until = None, document.transcript.end
        self.view.redraw()

    def unfold_all(self, is_open: bool) -> None:
        document, viewport = self._document, self.view.viewport
        document.is_all_open = is_open or document.session.front_end.preferences.is_verbose
        document.opened.clear()
        document.opened_runs.clear()
        viewport.top = viewport.top and Place(viewport.top.section)
        self.view.selection = None
        self.view.redraw()

    def on_row_view_clicked(self, message: RowView.Clicked) -> None:
        document, view, section = self._document, self.view, message.place.section
        if section not in document.sections[1:]:
            return
        entry, before = document.transcript[section], document.parts(section)
        if isinstance(entry, Note) and entry.row:
            self.post_message(self.RowClicked(entry.row))
        elif run := document.folded_run(section):
            document.opened_runs.add(run)
        else:
            document.opened[entry] = not document.opened.get(entry, document.is_all_open)
        if document.parts(section) == before:
            return
        # Hold the view still, unless what was opened would then be out of sight.
        view.viewport.top = min(view.first_shown or message.place, Place(section))
        if view.viewport.visible()[-1][0].section == section and view.viewport.has_more(1):
            view.viewport.top = Place(section)
        view.scroll_by(0)


def _last_exchange(transcript: Transcript) -> int:
    """Notes do not count: those for this user alone are gone after a reload."""
    places = reversed(range(transcript.first, transcript.end))
    return next((place for place in places if not isinstance(transcript[place], Note)), 0)
