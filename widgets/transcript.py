"""The conversation."""

from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import roost
from roost.app.client.session import SessionClient
from roost.app.client.transcript import Entry
from roost.keymaps.actions import key_for
from roost.widgets.render.entries import entry_parts, version_of
from roost.widgets.render.parts import Gap, Line, Part
from roost.widgets.row_view import RowView, Scroller
from roost.widgets.viewport import Place


class _Conversation:
    """A transcript as a document, with a section for each entry and one above them."""

    def __init__(self, session: SessionClient) -> None:
        self.session = session
        self.transcript = session.transcript
        self.is_all_open = False
        self.opened: WeakKeyDictionary[Entry, bool] = WeakKeyDictionary()
        self._parts: WeakKeyDictionary[Entry, tuple[object, list[Part]]] = WeakKeyDictionary()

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
        entry, previous = (
            transcript[section],
            transcript[section - 1] if section > transcript.first else None,
        )
        is_open = self.opened.get(entry, self.is_all_open or None)
        version = (version_of(entry), is_open, previous and version_of(previous))
        if entry not in self._parts or self._parts[entry][0] != version:
            self._parts[entry] = version, list(entry_parts(entry, previous, is_open))
        return self._parts[entry][1]

    def _masthead(self) -> list[Part]:
        folder = self.session.launch.paths.shorten(Path(self.session.status.directory))
        return [
            Gap(),
            Line(
                (("Roost", "accent bold"), (f" {roost.__version__} in ", "muted"), (folder, "text"))
            ),
            Line(
                ((f"Describe a task. {key_for('app:help')} lists the keys and commands.", "muted"),)
            ),
        ]


class TranscriptView(Scroller):
    def __init__(self, session: SessionClient) -> None:
        self._document = _Conversation(session)
        super().__init__(self._document, inset=1)

    @property
    def is_following(self) -> bool:
        return self.view.viewport.top is None

    @property
    def needs_older(self) -> bool:
        """Whether the view is near the start of what has been loaded, and there is more."""
        transcript, top = self._document.transcript, self.view.first_shown
        return bool(transcript.older and top and top.section < transcript.first + 5)

    def sync(self) -> None:
        document = self._document
        if document.transcript is not document.session.transcript:
            document.transcript = document.session.transcript
            self.view.viewport.top = self.view.selection = None
        self.view.redraw()

    def toggle_all(self) -> None:
        self._document.is_all_open ^= True
        self._document.opened.clear()
        self.view.redraw()

    def on_row_view_clicked(self, message: RowView.Clicked) -> None:
        document, view, section = self._document, self.view, message.place.section
        if section not in document.sections[1:]:
            return
        entry, before = document.transcript[section], document.parts(section)
        document.opened[entry] = not document.opened.get(entry, document.is_all_open)
        if document.parts(section) == before:
            return
        # Hold the view still, unless what was opened would then be out of sight.
        view.viewport.top = min(view.first_shown or message.place, Place(section))
        if view.viewport.visible()[-1][0].section == section and view.viewport.has_more(1):
            view.viewport.top = Place(section)
        view.scroll_by(0)
