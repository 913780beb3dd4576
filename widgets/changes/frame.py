"""The changes pane as it is drawn, and how it keeps up with its row."""

from typing import Protocol, cast

from textual.app import ComposeResult

from roost.app.client.agents.roster import Change
from roost.app.client.agents.view import AgentView
from roost.app.client.agents.words import landing_notes, standing
from roost.app.client.changes import words
from roost.app.client.changes.review import Review
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.protocol.text import counted
from roost.app.protocol.topics.fleet import Row
from roost.keymaps.actions import key_for
from roost.widgets.changes.diff_view import DiffView
from roost.widgets.changes.file_list import FileList
from roost.widgets.line_widget import LineWidget
from roost.widgets.pane import SidePane
from roost.widgets.status_bar import StatusBar
from roost.widgets.theming import palette_of

# Reading a busy session's files takes a dozen git commands.
_SECONDS_BETWEEN_READINGS = 1.5


class _HasView(Protocol):
    view: AgentView


class ChangesFrame(SidePane, can_focus=True):
    def __init__(self) -> None:
        super().__init__()
        self.review: Review | None = None
        self.diff = DiffView()
        self._heading, self._notes, self._files = LineWidget(), LineWidget(id="notes"), FileList()
        self._problem = ""
        self._is_stale = self._is_reading = self._is_due = False

    @property
    def _view(self) -> AgentView:
        return cast(_HasView, self.screen).view

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._notes, self._files, self.diff)

    def on_mount(self) -> None:
        from roost.widgets.render.syntax import highlight

        self._watchers = self._view.roster.watchers
        self._watchers.append(self._roster_changed)
        # The first search for a lexer takes 70 ms, which can pass while the worker runs git.
        self.call_after_refresh(highlight, "", palette_of(self), path="?")

    def on_unmount(self) -> None:
        self._watchers.remove(self._roster_changed)

    def follow(self, session: SessionClient | None) -> None:
        self.show_row(self._view.roster.row_of(session.id) if session else None)

    def show_row(self, row: Row | None) -> None:
        if not (row and self.review and self.review.row.id == row.id):
            view, self._problem = self._view, ""
            self.review = Review(row, view.launch, view.service, view.front_end) if row else None
            self.reload()

    def appear(self) -> None:
        if not self._is_reading:
            self.reload()

    def take_keys(self) -> None:
        super().take_keys()
        self.appear()

    def narrow(self, *, only_new: bool) -> None:
        if self.review and self.review.only_new != only_new:
            self.review.only_new = only_new
            self.reload()

    def give_up_keys(self) -> None:
        if self.review and not self.is_current:
            self.review.look_away()

    def describe(self, footer: StatusBar) -> None:
        footer.sync(None)

    def reload(self) -> None:
        self.draw()
        self._is_stale = True
        if self.display and not self._is_reading:
            self._is_reading = True
            self.run_worker(self._read())

    async def _read(self) -> None:
        try:
            while self._is_stale and (review := self.review):
                self._is_stale = False
                try:
                    await review.load()
                    self._problem = ""
                    self.draw()
                    if self.is_current and review is self.review:
                        await review.mark_seen()
                except (RoostError, OSError) as error:
                    review.sheet, self._problem = None, str(error)
                    self.draw()
        finally:
            self._is_reading = False

    def _roster_changed(self, changes: list[Change]) -> None:
        for before, after in changes:
            if not (self.review and before and before.id == self.review.row.id):
                continue
            if not after:
                self.show_row(None)
                return
            self.review.row = after
            self.draw()
            if _progress(before)[0] != _progress(after)[0]:
                self.reload()
            elif _progress(before) != _progress(after) and self.display and not self._is_due:
                self._is_due = True
                self.set_timer(_SECONDS_BETWEEN_READINGS, self._reload_when_due)

    def _reload_when_due(self) -> None:
        self._is_due = False
        self.reload()

    def on_resize(self) -> None:
        self.draw()

    def draw(self) -> None:
        review = self.review
        sheet = review.sheet if review else None
        files = sheet.files if sheet else []
        self.set_title(f"Changes · {review.row.label}" if review else "Changes")
        self._files.list(files, set(sheet.fresh or ()) if sheet else (), self.size.height // 5 + 1)
        if not review:
            self._heading.show(())
            self._notes.show(())
            self.diff.show(files, if_empty="Open a session to see its changes.")
            return
        row, waiting = review.row, review.why_empty if sheet else "Reading…"
        self.diff.show(files, row.comments, if_empty=self._problem or waiting)
        # Without borders there is no title.
        name = ((f"{row.label} · ", "accent bold"),) if self.screen.has_class("-narrow") else ()
        scope = (*name, (review.scope, "text bold"), ("  ", "text"))
        self._heading.show((*scope, *(review.totals if files else ())), self._state(row))
        notes = [*landing_notes(row), (words.left_out_words(sheet) if sheet else "", "muted")]
        check = words.check_words(row, sheet)
        if row.check and row.check.failure and not row.is_checking:
            check += (f"  {key_for('diff:checkOutput')}", "text"), (" output", "muted")
        spaced = (span for note in notes if note[0] for span in (("   ", "text"), note))
        self._notes.show((*check, *spaced))

    def _state(self, row: Row) -> tuple[tuple[str, str], ...]:
        if row.comments:
            count = counted(len(row.comments), "comment")
            return (f"✎ {count} ", "accent"), (key_for("diff:send"), "text"), (" send", "muted")
        return (phrase,) if row.landing and (phrase := standing(row)) else ()

    def on_diff_view_moved(self) -> None:
        if spots := self.diff.outline.spots:
            self._files.point_at(spots[self.diff.cursor].file)

    def on_file_list_chosen(self, message: FileList.Chosen) -> None:
        self.go_to_file(message.file)

    def go_to_file(self, file: int) -> None:
        self.diff.move_to(self.diff.outline.headings[file], rows_above=0)


def _progress(row: Row) -> tuple[object, object]:
    """Milestones, after which its files are read at once; and signs of work in between."""
    return (row.ended, row.landing, row.worktree, row.is_checking), (row.summary, row.state)
